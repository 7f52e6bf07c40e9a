"""Made-up private keys whose armour has a blank line, at which a splitter would cut them."""

import base64
import hashlib

KEY_LINES = [base64.b64encode(hashlib.sha384(bytes([n])).digest()).decode() for n in range(40)]
ARMOURED_KEYS = [
    "\n".join((f"-----BEGIN {kind}-----", header, "", *KEY_LINES, f"-----END {kind}-----"))
    for kind, header in (
        ("PGP PRIVATE KEY BLOCK", "Version: GnuPG v2"),
        ("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F1E2D3C4B5A6978"),
    )
]
