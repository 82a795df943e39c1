"""Checks a board's report: five parts, no ruling on the idea, and no closing pep talk."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import Literal, NamedTuple

from consensus.base.schema import Data
from consensus.reading.lines import plain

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
_TITLE = re.compile(r"(#{1,6}) .+|(?:\d[.)] )?\*\*[^*]+\*\*:?")
_THRESHOLD = re.compile(
    r"\d ?%|[$\u20ac\u00a3<>\u2264\u2265] ?\d"
    r"|\b(?:than|under|over|below|above|threshold|deadline)\W+\d",
    re.IGNORECASE,
)
_FEWEST_PARTS = 3  # of a draft that is still worth showing


class Report(Data):
    kind: Literal["report"] = "report"
    text: str  # the five parts, and nothing else
    kill_criteria: list[str]
    flaws: list[str] = []


class _Part(NamedTuple):
    heading: str
    lines: list[str]


def read_report(reply: str) -> Report | None:
    """The report with its flaws named, or None if a part is missing."""
    parts, flaws = _parts(reply)
    if _missing(parts):
        return None
    *_, objections, _, criteria = (parts[title].lines for title in PARTS)
    if closing := _closing(criteria):
        del criteria[-closing:]
        flaws.append("it closed with a remark after the kill criteria")
    if len(_items(objections)) != 3:
        flaws.append("it does not list exactly three objections")
    kill_criteria = _items(criteria) or [plain(line) for line in criteria if line.strip()]
    if not all(map(_has_a_number, kill_criteria)):
        flaws.append("a kill criterion has no number to measure")
    sections = (f"## {parts[t].heading}\n\n{'\n'.join(parts[t].lines).strip()}" for t in PARTS)
    if _RULING.search(plain(reply)):
        flaws.append("it rules on the idea")
    return Report(text="\n\n".join(sections), kill_criteria=kill_criteria, flaws=flaws)


def read_draft(reply: str) -> Report | None:
    """A report whose parts can't all be found, as it was written."""
    parts = _parts(reply)[0]
    if max(len(parts), sum(map(bool, map(_TITLE.fullmatch, reply.splitlines())))) < _FEWEST_PARTS:
        return None
    criteria = _items(parts["Kill criteria"].lines) if "Kill criteria" in parts else []
    return Report(text=reply, kill_criteria=criteria, flaws=flaws_in(reply))


def flaws_in(reply: str) -> list[str]:
    report = read_report(reply)
    return report.flaws if report else [f"it lacks “{t}”" for t in _missing(_parts(reply)[0])]


def _missing(parts: dict[str, _Part]) -> list[str]:
    return [t for t in PARTS if t not in parts or not "".join(parts[t].lines).strip()]


def _parts(reply: str) -> tuple[dict[str, _Part], list[str]]:
    lines = reply.strip().splitlines()
    starts = _named(lines)
    if len(starts) < len(PARTS):
        starts = _by_position(lines, starts) or starts
    parts: dict[str, _Part] = {}
    flaws, body = [], list[str]()
    for index, line in enumerate(lines):
        if index in starts:
            title, part = starts[index]
            parts[title], body = part, part.lines
            continue
        if parts and _sums_up(lines, index):
            body, flaws = [], ["it added a part that sums up or decides"]
        body.append(line)
    return parts, flaws


def _named(lines: list[str]) -> dict[int, tuple[str, _Part]]:
    """The parts that have their English headings, by the line at which each begins."""
    starts, awaited = {}, dict(PARTS)
    for index, text in enumerate(map(plain, lines)):
        for title, pattern in awaited.items():
            if found := _heading(pattern, text):
                if title.startswith("Evidence") and found[1] and "would" not in text[:25].lower():
                    continue  # "Evidence: …" under an objection
                starts[index] = (title, _Part(title, [found[1] or ""]))
                del awaited[title]
                break
    return starts


def _by_position(
    lines: list[str], named: dict[int, tuple[str, _Part]]
) -> dict[int, tuple[str, _Part]]:
    """Five headings of one level are the five parts in other words, unless one says otherwise."""
    levels = defaultdict(list)
    for index, line in enumerate(lines):
        if (found := _TITLE.fullmatch(line.rstrip())) and not _heading(_UNWANTED, plain(line)):
            levels[found[1] or "bold"].append(index)
    for level in sorted(levels):
        starts = levels[level]
        # With more headings, the fifth part must at least look like kill criteria.
        fifth = _items(lines[starts[4] + 1 : starts[5]]) if len(starts) > len(PARTS) else []
        if len(starts) == len(PARTS) or (fifth and all(map(_has_a_number, fifth))):
            titles = dict(zip(starts, PARTS, strict=False))
            if all(titles.get(index) == title for index, (title, _) in named.items()):
                return {i: (t, _Part(plain(lines[i]).strip("#: "), [])) for i, t in titles.items()}
    return {}


def _sums_up(lines: list[str], index: int) -> bool:
    """A label with words after it, such as "Decision: stop", may belong to a criterion."""
    line = lines[index]
    found = not line.startswith((" ", "-", "* ")) and _heading(_UNWANTED, plain(line))
    if not found:
        return False
    ends_alone = index == len(lines) - 1 and not lines[index - 1].strip()
    return line.startswith("#") or not found[1] or (ends_alone and not _has_a_number(line))


def _has_a_number(text: str) -> bool:
    return any(map(str.isnumeric, text))


def _heading(pattern: str, line: str) -> re.Match[str] | None:
    return re.match(_HEADING.format(pattern), line, re.IGNORECASE)


def _items(lines: list[str]) -> list[str]:
    """The entries of a list or the rows of a table, each with the lines under it."""
    rows = [plain(line).strip("| ") for line in lines if line.startswith("|")]
    if len(rows) > 2:
        return rows[2:]
    numbered = any(_ITEM.match(line) and plain(line).lstrip("# ")[:1].isdigit() for line in lines)
    titles = [index for index, line in enumerate(lines) if _TITLE.fullmatch(line.rstrip())]
    if len(titles) > 1 and not numbered:
        spans = pairwise([*titles, len(lines)])
        return [plain(" ".join(lines[start:end])).lstrip("# ") for start, end in spans]
    items: list[list[str]] = []
    for line in lines:
        marker = _ITEM.match(line)
        if marker and numbered == any(map(str.isdigit, marker[0])):
            items.append([line[marker.end() :]])
        elif items:
            items[-1].append(line)
    return [plain(" ".join(item)) for item in items]


def _closing(lines: list[str]) -> int:
    """How many lines at the end follow the list, and are no part of its last entry."""
    entries = [i for i, line in enumerate(lines) if _ITEM.match(line) or line[:1] in (" ", "|")]
    if not entries:
        return 0
    last = entries[-1]
    # The last entry may have as many paragraphs as any other, and one if it is only a title.
    usual = [len(_paragraphs(lines, *between)) for between in pairwise(entries)]
    own = max([*usual, bool(_TITLE.fullmatch(lines[last].rstrip()))])
    measures = (
        _THRESHOLD.search if _has_a_number(_ITEM.sub("", lines[last], count=1)) else _has_a_number
    )
    threshold = max((index for index, line in enumerate(lines) if measures(line)), default=0)
    remarks = [start for start in _paragraphs(lines, last, len(lines))[own:] if start > threshold]
    return len(lines) - remarks[0] if remarks and "".join(lines[remarks[0] :]).strip("- ") else 0


def _paragraphs(lines: list[str], start: int, end: int) -> list[int]:
    """The lines between these two that follow a blank one."""
    return [i for i in range(start + 1, end) if lines[i].strip() and not lines[i - 1].strip()]
