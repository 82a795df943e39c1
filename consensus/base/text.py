"""Text on its way in from files, and on its way into sentences."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from consensus.base.refusal import Refusal

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Rarer code pages would be taken for short Western text.
_ACCENTS = re.compile("[\u0300-\u036f]")
_BARRED = str.maketrans("øłđ\u0131", "oldi")
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1257), 932, 949)),
    *("gb18030", "big5", "euc-jp"),
)


def decode(data: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, prefer_superset=True
    )
    text = data.decode(found["encoding"] or "utf-8", "replace")  # a coloured log looks binary
    if "\0" in text:
        raise Refusal(f"{name} is not text, nor in a format that is read here. Save it as text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def largest(sizes: Mapping[str, int]) -> str:
    """Names what takes most of the room, so that the user knows what to leave out."""
    top = sorted(sizes, key=sizes.__getitem__, reverse=True)[:5]
    return f"The largest parts: {', '.join(f'{name} ({sizes[name]:,})' for name in top)}."


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "under $0.0001"
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def ordinal(number: int) -> str:
    suffix = (
        "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    )
    return f"{number}{suffix}"


def slug(text: str) -> str:
    """Lower-case words joined by hyphens, which are safe in a file's name on any system."""
    words = re.findall(r"[^\W_]+", re.sub("['\u2019]", "", text[:200].casefold()))
    return "-".join(words)[:50].strip("-")


def folded(text: str) -> str:
    """For searching, so that "zurich" finds "Zürich"."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_BARRED)
