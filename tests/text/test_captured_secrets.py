"""What a note loses when it states a password in words, and what captured text loses beside."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helix.entry.masking import Masking
from helix.limits import MIB
from helix.text.secrets import MASK
from helix.text.secrets.answers import asks_for_credential
from tests.support.chat_samples import FOLDER, read_chat_samples

STATED = [
    ("my password is {}", "correcthorsebattery"),
    ("my password is {}", "swordfish"),
    ("The admin password is {}.", "heron4-green-door"),
    ("The password for the router is {}, I think.", "walnut-piano-ocean"),
    ("The passphrase is {}.", "purple monkey dishwasher"),
    ("password = {}", "correct horse battery staple"),
    ("DB_PASSWORD={}\nDB_PORT=5432", "velvet otter climbs"),
    ("password: {}", "velvet otter"),
    ("password: {}", "Ромашка"),
    ('{{"password": "{}"}}', "ромашка луговая"),
    ("Use password: {} for staging", "Ромашка2024"),
    ("数据库密码是{}，不要外传", "Wb5yH8cJd3Rf"),
    ("密码：{}", "Wb5yH8cJd3Rf"),
    ("パスワードは{}です", "Wb5yH8cJd3Rf"),
    ("비밀번호는 {} 입니다", "Wb5yH8cJd3Rf"),
    ("пароль от базы {}", "Wb5yH8cJd3Rf"),
    ("Пароль: {}", "Ромашка"),
    ("Das Passwort lautet {}.", "Wb5yH8cJd3Rf"),
    ("Passwort: {}", "Sonnenblume2024"),
    ("la contraseña es {}", "Tr0ub4dor&3"),
    ("mot de passe : {}", "Wb5yH8cJd3Rf"),
]
ABOUT_PASSWORDS = [
    "The password is stored in the vault, and rotated every month.",
    "The password is hashed with bcrypt before the insert.",
    "Password reset emails go through the outbox.",
    "The password is required.",
    "The password is case-insensitive.",
    "The password field loses its focus when the modal opens.",
    "If the password is wrong, we return 401.",
    "Never log the password.",
    "The password never reaches the logger, because the middleware strips it.",
    "The login page shows a spinner / skeleton while it loads.",
    "We pin numpy, since 2024 builds fail.",
    "Исправь код в модуле оплаты, он падает на строке 1500.",
    "The API key is read from the environment.",
    "Fixed the password check in 3f786850e387550fdab836ed7e6dc881de23001b.",
    "Das Passwort ist abgelaufen.",
    "Das Passwort wird mit argon2id gehasht.",
    "Пароль хранится в переменной окружения.",
    "密码是加密存储的。",
    "密码重置功能已经完成。",
    "パスワードは必須です。",
    "La contraseña es obligatoria.",
]
ONLY_IN_NOTES = [
    "PGPASSWORD=$DB_PASSWORD psql shop",
    '{"password": "Пароль", "error": "密码不能为空"}',
    "password: minimum eight characters",
    "Das Passwort wird in auth_v2.py geprüft.",
    "密码使用 SHA-256 和 PBKDF2 处理",
    "The password is interchangeable.",
    "The password is machine-generated.",
    "The build id is Wb5yH8cJd3Rf, and the bucket is q7Xk2Lm9Zp4R.",
]
IDS = [
    "Reverted 3f78685 and 3f786850e387550fdab836ed7e6dc881de23001b, see #1482 and PR 90210.",
    "git diff 4d0c618~1..4d0c618",
    "The job 550e8400-e29b-41d4-a716-446655440000 failed, as #k3j9x0ab says.",
    "The login fails since 3f78685; the token is refreshed in 9c1185a5c5e9.",
    "sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    "trace id 4bf92f3577b34da6a3ce929d0e0e4736, ticket ENG-1290, toolu_01A9qXk2Lm9Zp4Rt8Vw",
    "TestE2E_BasicWorkflow took 13.565417167s on x86_64 with utf8mb4 and Ed25519.",
]
RANDOM = ["Wb5yH8cJd3Rf", "9f8e7d6c5b4a39281706f5e4d3c2b1a0", "x7#kLp!2vQ", "K7QP-2MXD-9RT4"]


def as_note(text):
    return Masking().text(text)


def as_captured(text):
    return Masking(captured=True).text(text)


@pytest.mark.parametrize(("frame", "secret"), STATED)
def test_a_stated_password_goes_from_a_note_and_from_captured_text(frame, secret):
    assert as_note(frame.format(secret)) == frame.format(MASK)
    assert secret not in as_captured(frame.format(secret))
    assert as_note(frame.format(MASK)) == frame.format(MASK)


@pytest.mark.parametrize("text", ABOUT_PASSWORDS + IDS)
def test_talk_about_passwords_and_hashes_and_ids_stay(text):
    assert as_note(text) == as_captured(text) == text


@pytest.mark.parametrize("text", ONLY_IN_NOTES)
def test_a_note_keeps_what_only_may_be_a_secret(text):
    assert as_note(text) == text


@pytest.mark.parametrize("secret", RANDOM)
@pytest.mark.parametrize("frame", ["{}", "kokeile {} nyt", "试一下{}吧", "Try `{}`."])
def test_a_random_string_needs_no_cue_in_captured_text(frame, secret):
    assert as_captured(frame.format(secret)) == frame.format(MASK)


def test_the_tail_of_a_starred_out_number_stays_and_a_number_in_bold_goes():
    rule = "The password is hidden, and a card_number shows as '***1234'."
    assert as_captured(rule) == rule
    assert as_captured("The PIN is ***4821***") == f"The PIN is ***{MASK}***"


def test_a_question_on_an_amount_does_not_ask_for_the_credential():
    assert not asks_for_credential("How many characters may a password have?")
    assert asks_for_credential("How long will this take? And what is the password?")


PIECES = [
    turn.text for s in read_chat_samples(FOLDER / "chat_development.jsonl") for turn in s.turns
]


@given(st.lists(st.sampled_from(PIECES + IDS), max_size=5), st.sampled_from([" ", "\n", ", "]))
def test_masking_captured_text_twice_changes_nothing_more(pieces, between):
    masked = as_captured(between.join(pieces))
    assert as_captured(masked) == masked


HOSTILE = [
    "password ",
    "password is a ",
    "密码是",
    "пароль, ",
    "pin 1 ",
    "login a / ",
    "a@b.",
    "A_",
]
HOSTILE += ["1 ", "1,", "a", "aB1", "abc ", '"', "「", "a-", "<private>", "/*\n<private>", "```\n"]


@pytest.mark.parametrize("unit", HOSTILE)
def test_a_hostile_captured_text_is_scanned_to_its_end(unit):
    """A quadratic search would take hours on these, and so run into the suite's time limit."""
    text = f"pw: zebra 1234\n{unit * (MIB // 8 // len(unit))}\n. Wb5yH8cJd3Rf <private>"
    assert "Wb5yH8cJd3Rf" not in as_captured(text)
