"""The keys and tokens that their issuers made recognisable. To cover another, add its shape.

A shape must either match or fail within a few characters of its start, or a hostile text could
make the search quadratic. It runs to the end of its word, so that no tail is left behind.
"""

API_KEYS = (
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}",  # Anthropic, OpenAI, OpenRouter
    r"sk-(?:[a-z0-9]{1,10}-){0,3}[A-Za-z0-9]{16}[\w-]*",  # OpenAI's first shape, and its imitators
    r"(?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9]{16}[\w+/=]*",  # Stripe
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",  # AWS
    r"(?:AIza[\w-]{30}|GOCSPX-[\w-]{20})[\w-]*",  # Google
    r"SG\.[\w-]{16,32}\.[\w-]{16,}",  # SendGrid
    r"(?:SK|key-)[0-9a-f]{32}(?![A-Za-z0-9])",  # Twilio, Mailgun
    r"[0-9a-f]{32}-us\d{1,2}(?![A-Za-z0-9])",  # Mailchimp
    r"(?:gsk_|xai-|pplx-|r8_|pcsk_|lin_api_|xkeysib-)[A-Za-z0-9]{30}[\w-]*",  # Groq, xAI and others
    r"(?:PMAK-|sb_secret_|sq0csp-|lsv2_(?:pt|sk)_)[\w-]{22,}",  # Postman, Supabase and others
)

TOKENS = (
    r"gh[pousr]_[A-Za-z0-9]{20}\w*|github_pat_\w{22,}",  # GitHub
    r"gl(?:pat|dt|rt|ptt|cbt|oas|ft|agent)-[\w-]{20,}(?:\.\w\w\.\w+)?",  # GitLab
    r"(?:xox[abeoprs](?:\.xox[bp])?|xapp)-\d[\w-]{9,}",  # Slack
    r"(?:npm|hf|ntn|secret|sbp|rubygems|shp(?:at|ca|pa|ss))_[A-Za-z0-9]{30}\w*",
    r"pypi-Ag[\w-]{30,}|dckr_pat_[\w-]{20,}|do[opr]_v1_[0-9a-f]{40}\w*|dapi[0-9a-f]{32}[\w-]*",
    r"ya29\.[\w-]{20}[\w.-]*[\w-]|1//0[\w-]{40,}",  # Google OAuth
    r"hv[sbr]\.[A-Za-z0-9]{20}[\w-]*|\w{14}\.atlasv1\.[\w-]{40,}",  # Vault, Terraform
    r"(?:ATATT3|glsa_|glc_|sntry[su]_|sq0atp-|tskey-[a-z]{3,8}-|dp\.(?:pt|st|sa)\.)[\w+/=-]{22,}",
    r"(?:bot)?\d{8,10}:AA[\w-]{32,}",  # Telegram
    r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}(?:\.[\w-]{8,})*",  # JSON web tokens
    r"(?<=hooks\.slack\.com/services/)T\w{1,20}/B\w{1,20}/\w{16,}",
    r"(?<=/api/webhooks/)\d{15,20}/[\w-]{50,}",  # Discord
)

PRIVATE_KEYS = (
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    # A PEM file in base64, as Kubernetes keeps it: plain, RSA, EC and OpenSSH.
    r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFUR|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVE)[\w+/=]+",
)
