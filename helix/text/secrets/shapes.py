"""The keys and tokens that their issuers made recognisable. To cover another, add its shape."""

import re
from collections.abc import Iterator
from functools import cache

from helix.text.secrets.detectors import Detector, Secret, compiled
from helix.text.secrets.randomness import is_made_of_words

SHORTEST_KEY = 16

HEX = "[0-9a-fA-F]"
CAPITALS = "[A-Z0-9]"
LETTERS = "[A-Za-z0-9]"
BASE64 = "[A-Za-z0-9+/=]"
BASE64_URL = r"[\w=-]"
DOTTED = r"[\w.=-]"

# The prefixes, the alphabet that follows, and the fewest characters of it.
_Prefixed = tuple[str, str, int]

_API_KEYS: tuple[_Prefixed, ...] = (
    ("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", BASE64_URL, 16),  # Anthropic, OpenAI
    ("gsk_ xai- pplx- r8_ pcsk_", LETTERS, 30),  # Groq, xAI, Perplexity, Replicate, Pinecone
    ("lsv2_pt_ lsv2_sk_ PMAK- sb_secret_", BASE64_URL, 22),  # LangSmith, Postman, Supabase
    ("sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", BASE64, 16),  # Stripe
    ("ABSK", BASE64, 100),  # Amazon Bedrock
    ("bedrock-api-key-", BASE64, 28),
    ("AIza", BASE64_URL, 30),  # Google
    ("GOCSPX- sq0csp- HRKU-", BASE64_URL, 20),  # Google OAuth, Square, Heroku
    ("LTAI", LETTERS, 20),  # Alibaba
    ("SG.", DOTTED, 60),  # SendGrid
    ("SK key- xkeysib-", HEX, 32),  # Twilio, Mailgun, Brevo
    ("lin_api_ p8e- ico-", LETTERS, 30),  # Linear, Adobe, Infracost
    ("AKCp cmVmd EZAK EZTK", LETTERS, 54),  # Artifactory, EasyPost
    ("eyJrIjoi", BASE64, 60),  # Grafana
    ("FLWSECK- FLWSECK_TEST-", LETTERS, 12),  # Flutterwave
    ("API- NRAK-", CAPITALS, 26),  # Octopus Deploy, New Relic
    ("s-s4t2ud- s-s4t2af-", HEX, 64),  # the 42 schools
)
_TOKENS: tuple[_Prefixed, ...] = (
    ("ghp_ gho_ ghu_ ghs_ ghr_", LETTERS, 20),  # GitHub
    ("github_pat_", BASE64_URL, 22),
    ("glpat- gldt- glrt- glptt- glcbt- gloas- glft- glagent-", DOTTED, 20),  # GitLab
    ("glffct- glimt- glsoat- GR1348941 _gitlab_session=", DOTTED, 20),
    ("xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", BASE64_URL, 10),  # Slack
    ("xoxe.xoxb- xoxe.xoxp-", BASE64_URL, 10),
    ("npm_ rubygems_ CLOJARS_ hf_ api_org_", LETTERS, 30),  # registries, Hugging Face
    ("pypi-Ag dckr_pat_", BASE64_URL, 20),  # PyPI, Docker Hub
    ("ntn_ secret_ sbp_ pnu_ rdme_", LETTERS, 30),  # Notion, Supabase, Prefect, ReadMe
    ("shpat_ shpca_ shppa_ shpss_", LETTERS, 30),  # Shopify
    ("dop_v1_ doo_v1_ dor_v1_ dapi pul-", HEX, 32),  # DigitalOcean, Databricks, Pulumi
    ("shippo_live_ shippo_test_ sgp_ sgp_local_", HEX, 16),  # Shippo, Sourcegraph
    ("ya29. dp.pt. dp.st. dp.sa. dt0c01.", DOTTED, 20),  # Google OAuth, Doppler, Dynatrace
    ("hvs. hvb. hvr. sq0atp- tskey-", BASE64_URL, 20),  # Vault, Square, Tailscale
    ("1//0 sha256~ fo1_ fio-u- tk-us-", BASE64_URL, 40),  # Google, OpenShift, Fly, Frame, Scalingo
    ("duffel_test_ duffel_live_", BASE64_URL, 40),  # Duffel
    ("pscale_tkn_ pscale_oauth_ pscale_pw_", DOTTED, 32),  # PlanetScale
    ("ATATT3 glsa_ glc_ sntrys_ sntryu_", r"[\w+/=-]", 22),  # Atlassian, Grafana, Sentry
    ("ops_eyJ fm1a_ fm1r_ fm2_", BASE64, 100),  # 1Password, Fly
    ("ZXlKaGJHY2lP ZXlKMGVYQWlP ZXlKcmFXUWlP", BASE64, 40),  # a JSON web token in base64
    ("sm_aat_ sm_pat_ sm_sat_", LETTERS, 16),  # SettleMint
)
_PRIVATE_KEYS: tuple[_Prefixed, ...] = (("AGE-SECRET-KEY-1", CAPITALS, 50),)

_OTHER_API_KEYS = r"""
      sk- (?: [a-z0-9]{1,10} - ){0,3} [A-Za-z0-9]{16}     # OpenAI's first shape, and its imitators
    | A (?: KIA | SIA | BIA | CCA | 3T[A-Z0-9] ) [A-Z0-9]{16} (?! [A-Za-z0-9] )     # AWS
    | [\w~.]{3} \d Q~ [\w~.-]{31,34}                      # Microsoft Entra
    | [0-9a-f]{32} -us \d{1,2} \b                         # Mailchimp
    | v1\.0- [0-9a-f]{24} - [0-9a-f]{100}                 # Cloudflare
    | A3- [A-Z0-9]{6} - [A-Z0-9-]{29}                     # 1Password
    | [ps]at \. [\w-]{22} \. \w{24} \. \w{20}             # Harness
    | \w{6} _ \w{29} _mmk                                 # MaxMind
"""
_OTHER_TOKENS = r"""
      (?<! [_-] ) eyJ [\w-]{8,}+ (?: \. [\w-]{8,}+ ){2,}  # JSON web tokens
    | \w{14} \.atlasv1\. [\w=-]{40,}                      # Terraform
    | (?: bot )? \d{8,10} :AA [\w-]{32}                   # Telegram
    | pat \w{14} \. [0-9a-f]{64}                          # Airtable
    | EAA[MC] [A-Za-z0-9]{100} | \d{15,16} \| [\w-]{27}   # Facebook
    | [MNO] [\w-]{23,25} \. [\w-]{6} \. [\w-]{27}         # Discord
    | (?<= /api/webhooks/ ) \d{15,20} / [\w-]{50}
    | (?: (?<= slack\.com/services/ ) | (?<= slack\.com/triggers/ )
        | (?<= slack\.com/workflows/ ) ) (?: \w{1,20} / ){2,3} \w{16}
    | (?<= \.office\.com/webhookb2/ ) [\w@/-]{100,200}    # Teams
"""
# A PEM file in base64, as Kubernetes keeps it: plain, RSA, EC, OpenSSH, encrypted and PGP.
_OTHER_PRIVATE_KEYS = r"""
    LS0tLS1CRUdJTiB
    (?: QUklWQVRF | SU0EgUFJJVkFUR | FQyBQUklWQVRF | PUEVOU1NIIFBSSVZBVE
      | FTkNSWVBURUQg | QR1AgUFJJVkFUR ) [\w+/=]+
"""

# In JSON and in URLs, an escape may stand right before a key.
_WORD_START = r"(?: (?<! [A-Za-z0-9] ) | (?<= \\[nrt] ) | (?<= %[23][0-9A-D] ) )"
_KINDS = {"api_key": "API key", "token": "token", "private_key": "private key"}

_BEGIN = r"-{4,5} [ ]? BEGIN [ ] [A-Z0-9 ]{0,30} PRIVATE [ ] KEY (?: [ ] BLOCK )? [ ]? -{4,5}+"
_END = r"-{4,5} [ ]? END [ ] [A-Z0-9 ]{11,50} -{4,5}"
_UP_TO_A_MARKER = r"(?: [^-]++ | - (?! -{3,4} [ ]? (?: BEGIN | END ) [ ] ) )*+"

# A line end, with what a string literal, a quotation, a diff or a listing puts around it.
_BREAK = r"(?: [\s\"',>\#] | \\[nr] | (?<= \n ) [+-] | (?<= \s ) \d{1,6} [\t→:] )++"
_HEADER = r"(?: Proc-Type | DEK-Info | Version | Comment | Hash | Charset ) : [^\n\\]{1,200}+"
_FULL_LINE = r"[A-Za-z0-9+/=]{16,}+"
_CHECKSUM = r"= [A-Za-z0-9+/]{4}"
_LAST_LINE = rf"[A-Za-z0-9+/]{{2,15}}+ (?: ={{1,2}} | (?= {_BREAK} {_CHECKSUM} ) )"

# Without its end, a key goes only as far as its lines look like a key's.
_ARMOURED = rf"""
    (?P<secret> {_BEGIN}
        (?: (?P<body> {_UP_TO_A_MARKER} ) {_END}
          | (?: {_BREAK} (?: {_HEADER} | {_FULL_LINE} ) )++
            (?: {_BREAK} {_LAST_LINE} )?
            (?: {_BREAK} {_CHECKSUM} )?
        )
    )
"""
_PUTTY = r"Private-Lines: [ ] \d+ \s+ (?P<secret> [\w+/=]+ (?: \s+ [\w+/=]{8,} )* )"

_SHORT_LINE = r"(?: \n | \\n ) [\w+/=]{4,}+ \r? (?: \n | \\n )"


def issued_keys(text: str) -> Iterator[Secret]:
    """The keys in a text. Only its long words are searched, which is far quicker."""
    end = 0
    for word in [word for word in text.split() if len(word) >= SHORTEST_KEY]:
        start = text.index(word, end)
        end = start + len(word)
        for key in compiled(_any_shape()).finditer(word):
            if not _is_example(key[0]):
                yield Secret(start + key.start(), start + key.end(), _KINDS[str(key.lastgroup)])


def _is_example(key: str) -> bool:
    """Whether words follow the prefix, as in `sk-ant-your-key-goes-here`."""
    return key.count("-") + key.count("_") >= 3 and is_made_of_words(key)


@cache
def _any_shape() -> str:
    """The pattern for every shape. A key runs to the end of its word, so no tail is left."""
    return rf"""
        {_WORD_START}
        (?: (?P<private_key> {_prefixed(_PRIVATE_KEYS)} | {_OTHER_PRIVATE_KEYS} )
          | (?P<api_key> {_prefixed(_API_KEYS)} | {_OTHER_API_KEYS} )
          | (?P<token> {_prefixed(_TOKENS)} | {_OTHER_TOKENS} )
        ) [\w-]*
    """


def _prefixed(shapes: tuple[_Prefixed, ...]) -> str:
    # A full stop after a key ends the sentence.
    return "|".join(
        rf"(?:{'|'.join(prefixes.split()).replace('.', '[.]')}) {alphabet}{{{least},}} (?<! \. )"
        for prefixes, alphabet, least in shapes
    )


def _holds_key(match: re.Match[str]) -> bool:
    """Whether a key stands between the two markers. Prose may name both with none between."""
    body = match["body"]
    if body is None or compiled(_SHORT_LINE).search(body):
        return True
    return not all(is_made_of_words(line[0]) for line in compiled(_FULL_LINE).finditer(body))


DETECTORS = (
    Detector("private key", ("private key",), _ARMOURED, _holds_key),
    Detector("private key", ("private-lines",), _PUTTY),
)
