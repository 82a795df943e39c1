"""The page's scripts and styles, in a form that one file can hold."""

import posixpath
import re
from base64 import b64encode
from pathlib import Path

_SHEETS = ("tokens", "legend", "base", "controls", "ask", "tree", "run", "prose", "deliberation")
_IMPORT = re.compile(r'((?:^import |^(?:import .*|\}) from |await import\()")([^"]+)', re.MULTILINE)


def modules(static: Path, first: str, *, with_maths: bool) -> dict[str, str]:
    """An import map of all that `first` needs. A `data:` address has no relative neighbours."""
    found: dict[str, str] = {}
    due = [first]

    def renamed(match: re.Match[str]) -> str:
        is_ours = match[2].startswith(".")
        due.append(posixpath.normpath(f"{name}/../{match[2]}") if is_ours else match[2])
        return match[1] + due[-1]

    while due:
        name = due.pop()
        if name in found or (name == "katex" and not with_maths):  # it is half of the size
            continue
        if name.startswith("js/"):
            source = _IMPORT.sub(renamed, (static / name).read_text("utf-8")).encode()
        else:
            source = (static / "vendor" / f"{name}.js").read_bytes()
        found[name] = _address("text/javascript", source)
    return found


def styles(static: Path) -> str:
    sheets = (static / "css" / f"{name}.css" for name in (*_SHEETS, "figures", "check", "report"))
    font = _address("font/woff2", (static / "vendor/inter.woff2").read_bytes())
    css = "\n".join(sheet.read_text("utf-8") for sheet in sheets)
    return css.replace("../vendor/inter.woff2", font)


def _address(media: str, content: bytes) -> str:
    return f"data:{media};base64,{b64encode(content).decode()}"
