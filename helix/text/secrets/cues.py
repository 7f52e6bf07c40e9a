"""The words by which people name a credential, in many languages, and where a text has them."""

from bisect import bisect_left
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

from msgspec import Struct

from helix.text.memo import remembered
from helix.text.secrets.detectors import compiled, end_of


class Named(Enum):
    """What a cue names, which decides what may be taken for its value."""

    PASSWORD = auto()  # any words
    SECRET = auto()  # the same, but the cue has other senses, so it counts only in captured text
    CODE = auto()  # digits
    LOGIN = auto()  # an account and its password
    KEY = auto()  # a string that is no word
    PLACE = auto()  # where keys are kept, so an odd string near it may be one
    VAGUE = auto()  # usually something else, so only a telling value right beside it


OF_WORDS = (Named.PASSWORD, Named.SECRET)
UNSURE = (Named.PLACE, Named.VAGUE)

# A `*` lets a word go on at that end, and `_` is a space. Scripts without spaces need no `*`.
_WORDS = {
    Named.PASSWORD: """
        password passwords passwd pasword passwrod pass_word passphrase* pass_phrase passcode*
        seed_phrase recovery_phrase secret_phrase *passwort* *kennwort* mot_de_passe mots_de_passe
        mdp phrase_de_passe phrase_secrète contraseña* contrasena* senha senhas palavra-passe
        frase_secreta frase_de_paso *wachtwoord* *lösenord* *passord* *adgangskode* *salasan*
        hasło hasła haslo heslo jelszó* jelszav* parola parolă şifre* sifre* lozink* kata_sandi
        mật_khẩu mat_khau nenosiri парол* лозинк* кодовое_слово кодовая_фраза секретная_фраза
        сид-фраз*
        парольная_фраза парольную_фразу парольной_фразой
        κωδικ* סיסמ كلمة_المرور كلمة_السر رمز_عبور گذرواژه पासवर्ड পাসওয়ার্ড รหัสผ่าน
        密码 密碼 口令 助记词 助記詞 パスワード ぱすわーど パスフレーズ パスコード 合言葉 暗証番号
        シードフレーズ 비밀번호 비밀_번호 비번 패스워드 패스프레이즈 암호
    """,
    Named.SECRET: """
        p/w pword psswd passw passkey secret_answer secret_question secret_word wallet_words
        wallet_seed wallet_phrase 12_words 24_words twelve_words for_sudo combination_is
        combination_for combination_to codewort geheimwort zugangswort seed-phrase mot_de_pass
        motdepasse clé_wpa mot_secret contrasenya palabra_secreta palabras_de_recuperación
        palabras_semilla frase-senha palavra_secreta palavras_de_recuperação пасворд* пассворд*
        секретное_слово фраза_восстановления сид_фраза 密语 恢复短语 种子短语 リカバリーフレーズ
        復元フレーズ ニーモニック パスキー 비밀_문구 니모닉
        pw pwd pswd psw psk mnemonic seed_words recovery_words backup_phrase magic_word
        unlock_phrase code_word codeword safe_word security_answer security_question maiden_name
        wifi_key wi-fi_key wpa_key wpa2_key network_key losung* sicherheitsfrage
        sicherheitsantwort wlan-schlüssel wiederherstellungsphrase phrase_de_récupération
        question_secrète réponse_secrète clé_wifi code_wifi clave clave_wifi frase_semilla
        frase_de_recuperación pregunta_de_seguridad respuesta_secreta frase_de_recuperação
        pergunta_de_segurança resposta_secreta пасс мнемоник*
        секретный_вопрос контрольный_вопрос девичья_фамилия 暗号 密保 安全问题 秘密の質問
        복구_문구 시드_문구 보안_질문
    """,
    Named.CODE: """
        pin pincode puk otp totp 2fa mfa cvv cvc tan one-time_code* authenticator sms lock_code
        verification_code* recovery_code* backup_code* security_code* access_code* auth_code*
        confirmation_code* login_code* unlock_code* door_code* alarm_code* gate_code* keypad
        card_number geheimzahl geheimnummer *ungscode* sicherheitscode* zugangscode*
        türcode einmalcode* backup-code*
        code_de codes_de code_d' code_d’ code_secret digicode código_de códigos_de codigo_de nip
        пин пин-код* пинкод* коды код_подтвержд* код_доступа код_восстановл* код_из код_от
        одноразов* двухфактор* смс 验证码 驗證碼 校验码 动态码 恢复码 备用码 安全码
        授权码 激活码 门禁 認証コード 確認コード 認証番号 リカバリーコード バックアップコード
        ワンタイム セキュリティコード 인증번호 인증_번호 인증_코드 인증코드 복구_코드 백업_코드
        보안_코드 핀번호 핀_번호 验证器
        백업코드 復旧コード 復元コード 回復コード 検証コード 短信 备份码 恢复代码
    """,
    Named.LOGIN: """
        ssh_in connect_as login logins log_in logged_in sign_in creds credential credentials
        username account_is test_account zugang* anmeld* einlogg* benutzer* identifiant*
        connecte-toi connectez-vous compte accès credenciales credenciais entra entre_com usuario
        usuário acceso acesso cuenta conta зайди* войди* залогин* логин* учётк* учетк* учётн* учетн*
        креды доступ* 账号 帐号 帳號 账户 用户名 登录 登入 凭据 凭证 ログイン アカウント 認証情報
        ユーザー名 接続情報 连接信息 접속 basic_auth 로그인 계정 아이디
    """,
    Named.KEY: """
        secret *geheimnis secreto segredo секрет シークレット 시크릿
        api_key* apikey* api-key* access_key secret_key private_key license_key licence_key
        product_key signing_key encryption_key recovery_key master_key api_token access_token
        auth_token bot_token bearer *schlüssel* *schluessel* api-token clé clef jeton
        llave chave chiave sleutel klucz anahtar* ключ ключа ключи ключом токен* 密钥 秘钥 密鑰
        金鑰 私钥 令牌 apiキー アクセスキー ライセンスキー 秘密鍵 トークン api_키 토큰 비밀키 인증키
    """,
    Named.PLACE: "secrets .env",
    Named.VAGUE: """
        key keys token pass code codes salt pat seed contra p: código codigo codice kod код キー
        コード パス 키 코드
    """,
}
_SHORT_FOR_PASSWORD = ("pass", "p:", "seed", "contra", "パス")
# One of those names a password after the name of something that has one.
_OWNER = r"""
    \b (?: my | db | wi-?fi | admin | root | sudo | ssh | s?ftp | smtp | vpn | e?mail | zip
         | database | mysql | postgres | redis | router | server | la | el | le | mi | tu | mein
         | (?: u | user (?: name )? | login ) (?: [ ] is )? [ :=]+ [^\s,]+ ,?
           (?: [ ] (?: and | / ) )? )
    [ \n_/-] $
"""
_LETTER = r"[a-zà-ɏͰ-ԯ]"
_OTHER_LETTER = r"[\u00c0-\u1fff\u3040-\ud7af]"
_ONLY_LETTERS = bytes(byte if bytes([byte]).islower() else ord(" ") for byte in range(256))
_GOES_ON = rf"(?: {_LETTER} | [\d_(] | \. [a-z] )"
# A path, a command, a test's verdict, or the name of a function.
_IN_CODE = r"""
    (?: /etc/ | \$\( | --- [ ] | \b (?: hash | reset | check | [gs]et | verify | change ) _ ) $
"""
NEAR_CHARACTERS = 120
FIRST_UNSPACED = "\u0590"  # the scripts from here on join other words or particles to a noun


class Cue(Struct, frozen=True):
    """A word for a credential, where it occurs."""

    start: int
    end: int
    named: Named


Near = list[tuple[Named, int]]


def cues_in(text: str, only: Named | None = None) -> list[Cue]:
    """The cues of a text, in order. Of two that overlap, the earlier or longer one counts."""
    return _search(text, only) if only else list(_all_cues(text))


@remembered
def _all_cues(text: str) -> list[Cue]:
    return _search(text, None)


def _search(text: str, only: Named | None) -> list[Cue]:
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    is_ascii = text.isascii() or not compiled(_OTHER_LETTER).search(text)
    stems = _stems(only, is_ascii)
    found = [
        (rank, cue)
        for first_word in (b"", *stems.keys() & _ascii_words(lowered))
        for rank, stem, word, named in stems[first_word]
        if stem in lowered
        for cue in _occurrences(lowered, stem, word, named)
    ]
    cues: list[Cue] = []
    for _, cue in sorted(found, key=lambda pair: (pair[1].start, -pair[1].end, pair[0])):
        if not cues or cue.start >= cues[-1].end:
            cues.append(cue)
    return cues


def cues_near(cues: list[Cue], start: int, end: int) -> Near:
    """What the cues around a span name, and how many characters away each is."""
    place = bisect_left(cues, start, key=lambda cue: cue.start)
    gaps = (
        (cue.named, max(start - cue.end, cue.start - end))
        for cue in cues[max(0, place - 4) : place + 2]
    )
    return [(named, gap) for named, gap in gaps if 0 <= gap <= NEAR_CHARACTERS]


@cache
def _stems(only: Named | None, is_ascii: bool) -> dict[bytes, list[tuple[int, str, str, Named]]]:
    """What to search for, each with its rank and row in the table. Only some fit an ASCII text.

    Each is filed under its first word, if a text must have that whole, or else under none.
    """
    stems: dict[bytes, list[tuple[int, str, str, Named]]] = {b"": []}
    rows = ((word, named) for named, words in _WORDS.items() for word in words.split())
    for rank, (word, named) in enumerate(rows):
        if only in (None, named) and (word.isascii() or not is_ascii):
            whole = compiled(r"[a-z]++ (?! \* )").match(word) if word.isascii() else None
            stem = word.strip("*").replace("_", " ")
            first_word = whole[0].encode() if whole else b""
            stems.setdefault(first_word, []).append((rank, stem, word, named))
    return stems


def _ascii_words(lowered: str) -> list[bytes]:
    return lowered.encode("ascii", "replace").translate(_ONLY_LETTERS).split()


def _occurrences(lowered: str, stem: str, word: str, named: Named) -> Iterator[Cue]:
    """Each place where a stem is the word of its row, and no part of another word or of code."""
    end = 0
    while (start := lowered.find(stem, end)) >= 0:
        end = start + len(stem)
        if word.endswith("*"):
            end = end_of(_LETTER + "{1,12}", lowered, end)
        if lowered.startswith("`pwd`", start - 1):
            continue
        if stem[-1] < FIRST_UNSPACED and not _stands_alone(lowered, start, end, word):
            continue
        before = lowered[max(0, start - 50) : start]
        if stem in _SHORT_FOR_PASSWORD and _is_short_for_password(before, lowered[end : end + 4]):
            yield Cue(start, end - stem.endswith(":"), Named.SECRET)
        elif stem not in ("p:", "contra"):
            yield Cue(start, end, named)


def _stands_alone(lowered: str, start: int, end: int, word: str) -> bool:
    letter = compiled(_LETTER)
    goes_back = start and word[0].isalpha() and letter.match(lowered, start - 1)
    goes_on = lowered[end - 1].isalnum() and compiled(_GOES_ON).match(lowered, end)
    is_code = compiled(_IN_CODE).search(lowered, max(0, start - 12), start)
    return not (goes_back or goes_on or is_code)


def _is_short_for_password(before: str, after: str) -> bool:
    is_stated = after.startswith(("は", "：")) or (before.endswith("the ") and after == " is ")
    return is_stated or bool(compiled(_OWNER).search(before))
