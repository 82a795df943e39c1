"""Formatting that changes the meaning, in plain text: 10 with a raised 6 is not 106."""

import re
from collections.abc import Iterable
from itertools import groupby

_SIGNS = {"superscript": "^", "subscript": "_"}
_RAISED_FOR_LOOKS = ("st", "nd", "rd", "th", "®", "™")


def marked(runs: Iterable[tuple[str | None, str]]) -> str:
    """Each run is a look and a text. Programs split words at will, so like runs are joined."""
    groups = groupby((run for run in runs if run[1]), _visible_look)
    parts = [written(look, "".join(text for _, text in alike)) for look, alike in groups]
    return "".join(
        part + " " * (part[-1].isdigit() and following[:1].isdigit())  # 10^3 and 5 is not 10^35
        for part, following in zip(parts, [*parts[1:], ""], strict=False)
    )


def _visible_look(run: tuple[str | None, str]) -> str | None:
    return run[0] if run[0] in (*_SIGNS, "struck") else None


def written(look: str | None, text: str) -> str:
    if not (core := text.strip()):
        return text
    if look == "struck":
        return text.replace(core, f"~~{core}~~")
    if look not in _SIGNS or core in _RAISED_FOR_LOOKS:
        return text
    return text.replace(core, _SIGNS[look] + bracketed(core))


def bracketed(term: str) -> str:
    return term if re.fullmatch(r"\d+|.?", term) else f"({term})"
