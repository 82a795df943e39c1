"""The one sentence of a chair's text that can stand as its headline."""

import re

from consensus.reading.sentences import sentences_in

_LONGEST = 200
_MARKUP = re.compile(r"[`$|<\[\\]|:$")


def lead_under(heading: str, text: str) -> str | None:
    """The first sentence under that heading, if it is short and plain."""
    found = re.search(rf"(?im)^#+ {heading}.{{0,40}}\n+(?:1\. )?(.{{1,1000}})", text)
    line = found[1].replace("**", "") if found and not found[1].startswith(("#", "- ")) else ""
    first = next((line[start:end] for start, end in sentences_in(line)), "")
    return first if 0 < len(first) <= _LONGEST and not _MARKUP.search(first) else None
