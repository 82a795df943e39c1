"""Formatting that changes the meaning, in plain text: 10 with a raised 6 is not 106."""

import re
from collections.abc import Iterable
from itertools import groupby

_SIGNS = {"superscript": "^", "subscript": "_"}
_RAISED_FOR_LOOKS = ("st", "nd", "rd", "th", "®", "™")
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
# What the Symbol font draws in place of these characters, which may be moved up by 0xF000.
SYMBOL_FONT = {
    offset + ord(stored): drawn
    for stored, drawn in zip(
        "abcdefghlmnpqrstwDFPSW£³¹±\xb4\xb8°»¥®Ö·",
        "\u03b1βχδεφ\u03b3ηλμ\u03bdπθ\u03c1\u03c3τωΔΦΠΣΩ≤≥≠±\xd7÷°≈∞→√•",
        strict=True,
    )
    for offset in (0, 0xF000)
}


def marked(runs: Iterable[tuple[str | None, str]]) -> str:
    """Each run is a look and a text. Programs split words at will, so like runs are joined."""
    groups = groupby((run for run in runs if run[1]), _visible_look)
    parts = [_written(look, "".join(text for _, text in alike)) for look, alike in groups]
    return "".join(
        part + " " * (part[-1].isdigit() and following[:1].isdigit())  # 10^3 and 5 is not 10^35
        for part, following in zip(parts, [*parts[1:], ""], strict=False)
    )


def _visible_look(run: tuple[str | None, str]) -> str | None:
    return run[0] if run[0] in (*_SIGNS, "struck") else None


def _written(look: str | None, text: str) -> str:
    if not (core := text.strip()):
        return text
    if look == "struck":
        return text.replace(core, f"~~{core}~~")
    if look not in _SIGNS or core in _RAISED_FOR_LOOKS:
        return text
    return text.replace(core, _SIGNS[look] + _bracketed(core))


def _bracketed(term: str) -> str:
    return term if re.fullmatch(r"\d+|.?", term) else f"({term})"


def spelled(number: int, form: str | None) -> str:
    """A list's number, in a form such as "lowerLetter" or "upperRoman"."""
    if form == "none":
        return ""
    if not form or not form.endswith(("Letter", "Roman")) or not 0 < number < 4000:
        return f"{number:02}" if form == "decimalZero" else str(number)
    if form.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        text = ""
        for worth, letters in _ROMAN:
            times, number = divmod(number, worth)
            text += letters * times
    return text.upper() if form.lower().startswith("upper") else text
