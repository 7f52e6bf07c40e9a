"""Every key here is made up, and put together at run time so that no scanner takes it for real."""

import gzip
import json
import random
import string
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helix.limits import MIB
from helix.text.secrets import MASK, mask_secrets, quoted
from tests.support.secret_samples import read_samples

chance = random.Random(3)
HEX = "0123456789abcdef"


def noise(size, letters=string.ascii_letters + string.digits):
    return "".join(chance.choices(letters, k=size))


KEYS = {
    "anthropic": f"sk-ant-api03-{noise(40)}_{noise(40)}-{noise(12)}",
    "openai": f"sk-{noise(48)}",
    "openai project": f"sk-proj-{noise(9)}_{noise(60)}",
    "stripe": f"sk_live_{noise(24)}",
    "stripe webhook": f"whsec_{noise(32)}",
    "aws": "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "google": f"AIza{noise(35)}",
    "google oauth": f"ya29.{noise(60)}",
    "sendgrid": f"SG.{noise(22)}.{noise(43)}",
    "twilio": f"SK{noise(32, HEX)}",
    "groq": f"gsk_{noise(52)}",
    "github": f"ghp_{noise(36)}",
    "github fine-grained": f"github_pat_{noise(22)}_{noise(59)}",
    "gitlab": f"glpat-{noise(20)}",
    "slack": f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
    "npm": f"npm_{noise(36)}",
    "pypi": f"pypi-AgEIcHlwaS5vcmc{noise(60)}",
    "hugging face": f"hf_{noise(34, string.ascii_letters)}",
    "digitalocean": f"dop_v1_{noise(64, HEX)}",
    "vault": f"hvs.{noise(60)}",
    "telegram": f"{noise(10, '123456789')}:AA{noise(33)}",
    "jwt": f"eyJ{noise(30)}.eyJ{noise(60)}.{noise(43)}",
    "age": "AGE-SECRET-KEY-1" + noise(58, string.ascii_uppercase),
    "airtable": f"pat{noise(14)}.{noise(64, HEX)}",
    "discord": f"M{noise(25)}.{noise(6)}.{noise(38)}",
    "entra": f"{noise(3)}8Q~{noise(34)}",
    "openshift": f"sha256~{noise(43)}",
    "planetscale": f"pscale_pw_{noise(43)}",
    "pem in base64": f"LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQo{noise(90)}==",
}
NAMED = [
    ("export API_KEY={}", noise(32, HEX)),
    ("export API_KEY={} && make", "abcdefgh"),
    ("export API_KEY='{}'", "550e8400-e29b-41d4-a716-446655440000"),
    ("AWS_SECRET_ACCESS_KEY={}", f"{noise(13)}/{noise(7)}+{noise(18)}"),
    ("aws_secret_access_key = {}", f"{noise(13)}/{noise(7)}+{noise(18)}"),
    ('DB_PASSWORD="{}"', "correct horse battery"),
    ("PGPASSWORD={} psql", "a&b(c)d!"),
    ("MAILER_KEY={}", noise(24)),
    ("Set GITHUB_TOKEN={}.", noise(40, HEX)),
    ('{{"api_key": "{}", "retries": 3}}', noise(20)),
    ('{{\\"client_secret\\": \\"{}\\"}}', noise(20)),
    ("const apiKey = '{}';", noise(20)),
    ('api_key: str = "{}"', noise(20)),
    ('config["SECRET_KEY"] = "{}"', "dev-only-not-random"),
    ("connect(user='app', password='{}')", "swordfish"),
    ("password: {}", "hunter2"),
    ("**Password:** `{}`", "Tr0ub4dor&3"),
    ("The staging password is {}.", "hunter2!x"),
    ("the API key is {}", noise(32, HEX)),
    ("Server=db;User Id=app;Password={};", "swordfish"),
    ("AccountName=shop;AccountKey={};", f"{noise(86)}=="),
    ("https://example.com/v1?page=2&access_token={}&x=1", noise(30)),
    ("https://example.com/blob?sv=2024&sig={}", f"{noise(40)}%3D"),
    ("//registry.example.com/:_authToken={}", noise(36)),
    ("X-Api-Key: {}", noise(32, HEX)),
    ("Authorization: Bearer {}", noise(40, HEX)),
    ('curl -H "authorization: bearer {}" example.com', f"{noise(9)}.{noise(20)}"),
    ("Authorization: Basic {}", "YWxhZGRpbjpvcGVuc2VzYW1l"),
    ("curl -s -u deploy:{} https://example.com", "swordfish"),
    ("mysql --password {} shop", "hunter2"),
    ("mysql -u root -p{} shop", "swordfish"),
    ("sshpass -p '{}' ssh host", "swordfish"),
    ("<password>{}</password>", "hunter2"),
    ("auth: {{ user: 'me', pass: '{}' }}", "swordfish"),
    ("Use API key {} for staging", noise(32, HEX)),
    ("apikey:{}", "abcd1234efgh"),
    ("export API_KEY={}", "TEST_4EC39HQLYJWDARJ"),
    ("Authorization: Bearer {}", "abc123def456"),
    ("deploy --token {} --now", noise(24)),
    ("postgres://app:{}@db.example.com:5432/shop", "swordfish"),
    ("redis://:{}@cache:6379/0", "12345678"),
    ("amqp://me@example.com:{}@broker/a@b", "p@ss:w0rd#1"),
    ("mongodb+srv://app:{}@cluster/db", f"a{noise(8)}/{noise(8)}"),
    ("https://{}@git.example.com/shop.git", noise(40, HEX)),
    ("https://hooks.slack.com/services/{}", f"T{noise(8)}/B{noise(8)}/{noise(24)}"),
    ("API_KEY_OPENAI={}", noise(24)),
    ('let api_key: &str = "{}";', "q7Xk2Lm9Zp4Rt8Vw1Yb6Nc3D"),
    ("CREATE USER app WITH PASSWORD '{}'", "q7Xk2Lm9Zp4Rt8Vw1Yb6Nc3D"),
    ("api_key:\n  {}", "q7Xk2Lm9Zp4Rt8Vw1Yb6Nc3D"),
    ("The API key for staging is {}", "q7Xk2Lm9Zp4Rt8Vw1Yb6Nc3D"),
    ("redis-cli -a {} ping", "q7Xk2Lm9Zp4Rt8Vw1Yb6Nc3D"),
    ("Cookie: session={}", "q7Xk2Lm9Zp4Rt8Vw1Yb6Nc3D"),
    ("密钥是{}，不要外传", KEYS["github"]),
]
ORDINARY = [
    "fixed in 3f786850e387550fdab836ed7e6dc881de23001b",
    f"sha256:{noise(64, HEX)}",
    f'integrity: "sha512-{noise(86)}=="',
    "request 550e8400-e29b-41d4-a716-446655440000 failed",
    "session_id=550e8400-e29b-41d4-a716-446655440000",
    "the cache key is 3f786850e387550fdab836ed7e6dc881de23001b",
    'api_key = os.environ["OPENAI_API_KEY"]',
    "API_KEY=os.environ['API_KEY']",
    "SECRET_KEY=settings.secret_key",
    "token = lexer.next_significant_token()",
    "token = self.oauth2_refresh_token",
    'token = "identifier"',
    "const accessToken = await getAccessTokenForUser(user)",
    "connect(password=password, api_key=api_key_v2, token=csrfToken)",
    "def login(user: str, password: str, token: Optional[str] = None)",
    'url = base + "?token="+token+"&API_KEY=" + key + "&page=2"',
    "arn:aws:secretsmanager:*:*:secret:shop-db-1/*",
    "mysql -u root -p shop asks for the password; pass=second",
    "the token authentication_middleware_factory checks comes first",
    "if password == confirmation2:",
    "export API_KEY=$OTHER_KEY TOKEN=${CI_TOKEN} PASSWORD=$(pass show db)",
    "export API_KEY=<your key> SECRET=your-secret-here TOKEN=xxxxxxxx PASSWORD=...",
    "export API_KEY= and then the key",
    "MAX_TOKEN=4096 SORT_KEY=created_at PWD=/srv/shop PRIVATE_KEY=/etc/ssl/shop.key",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "the password is base64-encoded, and the API key is 256-bit",
    "TOKEN_LIFETIME=36000000 PASSWORD_HASHER=argon2id SECRET_NAME=billing",
    "the secret is read by createOAuth2AccessTokenProvider in 3f786850e387550fdab836ed7e6dc881",
    "password: required for every account",
    "redis-cli takes the -a flag",
    'const field = hidden ? "password" : "email"',
    "credentials = base64.b64encode(pair.encode()).decode()",
    "def load(private_key: ed25519.Ed25519PrivateKey) -> None:",
    "first pass: tokenize; bypass=enabled",
    "Authorization: Bearer <token>, as in Bearer authentication and Bearer $TOKEN",
    "postgres://user:<password>@host/db and https://user:${PASS}@host",
    "http://localhost:8080/@vite/client and ssh://git@example.com:22/a.git",
    "https://example.com:8443?mail=me@example.com",
    "sk-ecdsa-sha2-nistp256@openssh.com and sk-learn-compatible-estimator-interface",
    "task-scheduler-configuration-overrides and disk-AbCdEfGhIjKlMnOpQrStUv",
    "A key starts with -----BEGIN RSA PRIVATE KEY----- and ends with -----END RSA PRIVATE KEY-----",
    "Look for -----BEGIN PRIVATE KEY----- at the top of the file, then stop.",
    f"-----BEGIN CERTIFICATE-----\n{noise(64)}\n-----END CERTIFICATE-----",
    f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{noise(48)} me@laptop",
]


@pytest.mark.parametrize("issuer", KEYS)
def test_a_key_is_known_by_its_shape(issuer):
    for frame in ("{}", "use {} for now", '"{}",', "line\\n{}", "(`{}`)", "It is {}."):
        masked, kinds = mask_secrets(frame.format(KEYS[issuer]))
        assert masked == frame.format(MASK)
        assert len(kinds) == 1


@pytest.mark.parametrize(("frame", "secret"), NAMED, ids=[frame for frame, _ in NAMED])
def test_a_secret_is_known_by_its_name_or_place(frame, secret):
    masked, kinds = mask_secrets(frame.format(secret))
    assert masked == frame.format(MASK)
    assert len(kinds) == 1
    assert mask_secrets(masked) == (masked, [])


@pytest.mark.parametrize("kind", ["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", "\n> ", " "])
def test_a_private_key_is_masked_whole(kind, line_end):
    lines = [f"-----BEGIN {kind}PRIVATE KEY-----", noise(64), noise(64), "Ab=="]
    key = line_end.join((*lines, f"-----END {kind}PRIVATE KEY-----"))
    assert mask_secrets(f"before {key} after") == (f"before {MASK} after", ["private key"])


def test_a_private_key_with_no_end_does_not_take_the_rest_of_the_note():
    key = f"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n{noise(64)}\n{noise(30)}"
    assert mask_secrets(f"{key}\nwas cut off here")[0] == f"{MASK}\nwas cut off here"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", "\n    ", "\n+", "\n-", "\n  12\t"])
@pytest.mark.parametrize("end", [[], ["-----END PGP PRIVATE KEY BLOCK-----"]], ids=["cut", "whole"])
def test_a_pgp_key_goes_with_its_headers_and_checksum(line_end, end):
    head = ["-----BEGIN PGP PRIVATE KEY BLOCK-----", "Comment: Ann <ann@example.com>", ""]
    key = line_end.join([*head, noise(64), noise(64), noise(8), f"={noise(4)}", *end])
    assert mask_secrets(f"{key}\nKeep it safe.") == (f"{MASK}\nKeep it safe.", ["private key"])


def test_a_secret_of_several_lines_can_leave_its_line_ends():
    text = f"api_key: |\n  {noise(40)}\n  {noise(40)}\nport: 80"
    assert mask_secrets(text, keep_lines=True)[0] == f"api_key: |\n  {MASK}\n\nport: 80"


def test_a_kubernetes_secret_loses_its_data_and_a_config_map_does_not():
    manifest = "data:\n  anything: {}\nkind: {}\n---\n"
    settings = manifest.format("production12", "ConfigMap")
    masked, _ = mask_secrets(settings + manifest.format("c3dvcmRmaXNo", "Secret") + settings)
    assert masked == settings + manifest.format(MASK, "Secret") + settings


def test_a_putty_key_loses_its_private_lines():
    secret = noise(44)
    masked, _ = mask_secrets(f"Private-Lines: 1\n{secret}\nPrivate-MAC: 00")
    assert secret not in masked
    assert masked.endswith("Private-MAC: 00")


@pytest.mark.parametrize("text", ORDINARY)
def test_hashes_placeholders_and_code_stay_as_they_are(text):
    assert mask_secrets(text) == (text, [])


SECRETS, NEAR_MISSES = read_samples("secrets"), read_samples("near_misses")


@pytest.mark.parametrize("sample", SECRETS, ids=range(len(SECRETS)))
def test_a_secret_in_a_real_layout_is_masked_and_nothing_else(sample):
    assert mask_secrets(sample.text)[0] == sample.masked


@pytest.mark.parametrize("sample", NEAR_MISSES, ids=range(len(NEAR_MISSES)))
def test_a_near_miss_stays_as_it_is(sample):
    assert mask_secrets(sample.text) == (sample.text, [])


PIECES = [*KEYS.values(), *(frame.format(secret) for frame, secret in NAMED), *ORDINARY]
PIECES += [sample.text for sample in SECRETS + NEAR_MISSES]


@given(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from([" ", "\n", ", "]))
def test_masking_twice_changes_nothing_more(pieces, between):
    masked, _ = mask_secrets(between.join(pieces))
    assert not any(key in masked for key in KEYS.values())
    assert mask_secrets(masked) == (masked, [])


HOSTILE = ["eyJ-", "sk-", "a", "://a:", "token=", "PASSWORD=.", "bearer .", "curl ", 'pwd="a']
HOSTILE += ["-----BEGIN PRIVATE KEY-----", "Private-Lines: 1 ", "--token aaaaaaaaaaa.a", "pwd:."]
HOSTILE += ["pass", "pwd='a'", "\x1b[0m", "kind: Secret\ndata:\n a: ", "secret: |\n ", "pwd={a"]


@pytest.mark.parametrize("unit", HOSTILE)
def test_a_hostile_text_of_the_largest_size_is_scanned_to_its_end(unit):
    """A quadratic pattern would take hours on these, and so run into the suite's time limit."""
    masked, _ = mask_secrets(f"{unit * (MIB // len(unit))}\n. {KEYS['github']}")
    assert KEYS["github"] not in masked


def test_another_thread_runs_while_a_long_text_is_masked():
    text = "The curl call at https://example.com sends a bearer token.\n" * (MIB // 60)
    masking = threading.Thread(target=mask_secrets, args=(text,))
    turns = 0
    masking.start()
    while masking.is_alive():
        time.sleep(0.001)
        turns += 1
    assert turns > 10


def test_a_quoted_value_is_masked_before_it_is_cut():
    assert quoted(f"{'x' * 20} {KEYS['aws']}") == f'"{"x" * 20} {MASK}"'


def test_no_note_of_the_corpus_is_touched(shared):
    with gzip.open(shared / "eval/corpus.jsonl.gz", "rt") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    assert len(texts) > 10_000
    assert [text for text in texts if mask_secrets(text)[1]] == []
