"""Checks a board's report: five parts, no ruling on the idea, and no closing pep talk."""

import re
from typing import Literal

from consensus.reading.lines import plain
from consensus.schema import Data

_EVIDENCE = r"(?:what )?evidence(?:(?: that)? would [\w' ]{1,40})?"
PARTS = {
    "Common ground": r"common ground",
    "Disputes": r"disputes?|disagreements?",
    "Top three objections": r"(?:top )?(?:three |3 )?objections",
    "Evidence that would alter the assessment": _EVIDENCE,
    "Kill criteria": r"(?:measurable )?kill criteria",
}
_UNWANTED = (
    r"(?:(?:final|overall|my|our|closing) )?(?:verdict|recommendations?|conclusions?|decision"
    r"|ruling|bottom line|summary|thoughts?|words?|remarks?|next steps)"
)
_HEADING = (
    r"[#* ]{{0,8}}(?:(?:part )?\d[.):] ?)?(?:the )?(?:{})(?: \(.{{0,40}}\))?\*?(?:[:.]$|: (.*)|$)"
)
_RULING = re.compile(
    r"\b(?:I|we|the board) (?:\w+ly )?(?:recommends?|advises?) (?:that you |you |to )?"
    r"(?:against|not|proceed|go|pursu|abandon|reject|approv|invest|build)"
    r"|\b(?:verdict|recommendation|decision): ?(?:go|no.go|proceed|pass|reject|approve)"
    r"|\bthis is a (?:good|bad|great|terrible) idea\b",
    re.IGNORECASE,
)
_ITEM = re.compile(r" ?(?:#{1,6} )?(?:\*\*)?(?:\d{1,2}[.)]|[-*\u2022]) ")


class Report(Data):
    kind: Literal["report"] = "report"
    text: str  # the five parts, and nothing else
    kill_criteria: list[str]
    flaws: list[str] = []


def read_report(reply: str) -> Report | None:
    """The report with its flaws named, or None if a part is missing."""
    parts, flaws = _parts(reply)
    if _missing(parts):
        return None
    *_, objections, _, criteria = (parts[title] for title in PARTS)
    if closing := _closing(criteria):
        del criteria[-closing:]
        flaws.append("it closed with a remark after the kill criteria")
    if len(_items(objections)) != 3:
        flaws.append("it does not list exactly three objections")
    kill_criteria = _items(criteria) or [plain(line) for line in criteria if line.strip()]
    if not all(any(map(str.isnumeric, criterion)) for criterion in kill_criteria):
        flaws.append("a kill criterion has no number to measure")
    bodies = {title: "\n".join(parts[title]).strip() for title in PARTS}
    text = "\n\n".join(f"## {title}\n\n{body}" for title, body in bodies.items())
    if _RULING.search(plain(reply)):
        flaws.append("it rules on the idea")
    return Report(text=text, kill_criteria=kill_criteria, flaws=flaws)


def flaws_in(reply: str) -> list[str]:
    report = read_report(reply)
    return report.flaws if report else [f"it lacks “{t}”" for t in _missing(_parts(reply)[0])]


def _missing(parts: dict[str, list[str]]) -> list[str]:
    return [title for title in PARTS if not "".join(parts.get(title, ())).strip()]


def _parts(reply: str) -> tuple[dict[str, list[str]], list[str]]:
    parts: dict[str, list[str]] = {}
    flaws, body = [], list[str]()
    for line in reply.splitlines():
        text = plain(line)
        for title, pattern in PARTS.items():
            if title not in parts and (found := _heading(pattern, text)):
                if title.startswith("Evidence") and found[1] and "would" not in text[:25].lower():
                    continue  # "Evidence: …" under an objection
                body = parts[title] = [found[1] or ""]
                break
        else:
            if parts and not line.startswith((" ", "-", "* ")) and _heading(_UNWANTED, text):
                body, flaws = [], ["it added a part that sums up or decides"]
            body.append(line)
    return parts, flaws


def _heading(pattern: str, line: str) -> re.Match[str] | None:
    return re.match(_HEADING.format(pattern), line, re.IGNORECASE)


def _items(lines: list[str]) -> list[str]:
    """The entries of a list or the rows of a table, each with the lines under it."""
    rows = [plain(line).strip("| ") for line in lines if line.startswith("|")]
    if len(rows) > 2:
        return rows[2:]
    numbered = any(_ITEM.match(line) and plain(line).lstrip("# ")[:1].isdigit() for line in lines)
    items: list[list[str]] = []
    for line in lines:
        marker = _ITEM.match(line)
        if marker and numbered == any(map(str.isdigit, marker[0])):
            items.append([line[marker.end() :]])
        elif items:
            items[-1].append(line)
    return [plain(" ".join(item)) for item in items]


def _closing(lines: list[str]) -> int:
    """How many lines at the end are prose that follows the list."""
    entries = [i for i, line in enumerate(lines) if _ITEM.match(line) or line[:1] in (" ", "|")]
    after = lines[entries[-1] + 1 :] if entries else []
    start = next((i for i, line in enumerate(after) if not line.strip()), len(after))
    remark = "".join(after[start:]).strip("- ")
    is_heading = bool(entries) and lines[entries[-1]].startswith("#")
    return len(after) - start if remark and not is_heading else 0
