"""A reply as plain lines, for the readers that look for labelled parts in it."""

import re

_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u202a-\u202e"
    r"\u2060-\u206f\u2800\u3164\ufeff\uffa0\U000e0000-\U000e01ef]"
    # Joiners are part of the spelling of some scripts, and of emoji.
    r"|(?<![^\x00-\x7f])[\u200c\u200d\ufe00-\ufe0f]+|[\u200c\u200d]+(?=[A-Za-z:])"
)
# The first group holds what only looks like emphasis: a power, or a name such as __init__.
_MARKUP = re.compile(r"((?<=[a-z\d)])\*\*(?=[\d(])|__[a-z]+__(?!:))|\*\*|__|`")


def plain(line: str) -> str:
    """Without emphasis, code marks, invisible characters or spare spaces."""
    return " ".join(_MARKUP.sub(r"\1", visible(line)).replace("\uff1a", ":").split())


def visible(text: str) -> str:
    is_plain = text.isascii() and text.replace("\n", "").isprintable()  # far quicker to tell
    return text if is_plain else _INVISIBLE.sub("", text)


def lines_of(reply: str) -> list[str]:
    """As a reader sees them: `splitlines` also breaks at characters that show as nothing."""
    return re.split(r"\r\n?|\n", reply)


def own_lines(reply: str) -> list[str]:
    """Without fences, and without what the reply only quotes."""
    lines = lines_of(visible(reply))
    return [line for line in lines if not line.lstrip().startswith((">", "```", "~~"))]
