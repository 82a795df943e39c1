"""What looks like a secret, by its name or by what it holds. A folder leaves those out."""

import fnmatch
import re

_NAMES = (
    *(".env", ".env.*", "*.env", ".envrc", ".dev.vars", "*.tfvars", "*.tfstate", "*.tfstate.*"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.p8", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "kubeconfig", ".*_history"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials"),
    *(".ssh", ".aws", ".gnupg", ".kube", ".docker", "credentials", "secrets", ".secrets"),
    *(
        f"{stem}.{kind}"
        for stem in ("credentials", "secret", "secrets", "client_secret*")
        for kind in ("json", "yaml", "yml", "toml", "ini", "txt", "csv")
    ),
)
_NAMED = re.compile("|".join(map(fnmatch.translate, _NAMES)), re.IGNORECASE)
_SAMPLES = (".example", ".sample", ".template", ".dist")
# Each begins with fixed letters, which are found far faster than one pattern for them all.
_KEYS = [
    re.compile(pattern)
    for pattern in (
        r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)+[\w+/:, -]{16}",
        r"sk-(?<![\w-]sk-)(?=[\w-]{0,80}\d)(?=[\w-]{0,80}[A-Z])[\w-]{32}",
        r"sk-or-v1-[0-9a-f]{32}",
        r"sk_live_\w{20}",
        r"AKIA[0-9A-Z]{16}\b",
        r"AIza[\w-]{35}",
        r"gh[pousr]_[A-Za-z0-9]{36}",
        r"github_pat_\w{50}",
        r"xox[abprs]-\d[\w-]{20}",
        r"gsk_[A-Za-z0-9]{40}",
        r"xai-[A-Za-z0-9]{40}",
        r"pplx-[A-Za-z0-9]{40}",
        r"hf_[A-Za-z]{34}",
    )
]


def is_named_as_a_secret(name: str) -> bool:
    return bool(_NAMED.match(name)) and not name.lower().endswith(_SAMPLES)


def holds_a_key(text: str) -> bool:
    return any(key.search(text) for key in _KEYS)
