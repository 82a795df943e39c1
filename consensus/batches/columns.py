"""What a batch makes of a file's columns, and how a later upload of its questions amends them."""

from collections import Counter, defaultdict
from contextlib import suppress

from pydantic import TypeAdapter

from consensus.base.fields import Name
from consensus.base.options import names_of
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.base.schema import Data
from consensus.base.text import counted, listed
from consensus.forms import CHOICE, CLAIM, FORMS, NUMBER
from consensus.requests.schema import Council
from consensus.runs.marks import Marks, Truth
from consensus.uploads import headings, truths
from consensus.uploads.asking import Questions, name_of
from consensus.uploads.sheets import ColumnRole, Sheet

_MOST_NAMED = 12
_LONGEST_NAME = 40
_LONGEST_PROMPT, _FIRST_PROMPTS = 1000, 3


class ColumnUse(Data):
    """Shown before anything is paid, so that a wrong column is never asked unseen."""

    used: dict[ColumnRole, str]
    unused: list[str]
    sentence: str
    first_prompt: str
    first_prompts: list[str] = []
    judges: bool = False  # the options' texts are in the table
    notes: list[str]


def usage_of(sheet: Sheet, council: Council) -> ColumnUse:
    roles = roles_in(sheet, council)
    names, questions = (
        [name_of(sheet, place) for place in range(len(sheet.columns))],
        Questions(sheet),
    )
    used = {role: names[place] for role, place in roles.items()}
    unused = [
        name
        for place, name in enumerate(names)
        if place not in (*roles.values(), *sheet.sent)
        if sheet.columns[place] or _is_filled(sheet, place)
    ]
    parts = [f"{_quoted(names[p])} in the question" for p in sheet.sent if p in sheet.template]
    parts += [f"{_quoted(names[place])} as an option" for place in sheet.option_places]
    parts += [f"{_quoted(name)} as the {role}" for role, name in used.items()]
    sentence = f"Columns used: {listed(parts)}."
    if unused:
        sentence += f" Not used, so no seat sees them: {_some([_quoted(n) for n in unused])}."
    first = [shown(questions, row) for row in range(min(_FIRST_PROMPTS, len(sheet.rows)))]
    return ColumnUse(
        used=used,
        unused=unused,
        sentence=sentence,
        first_prompt=first[0],
        first_prompts=first,
        judges=bool(sheet.option_places),
        notes=[*_odd_labels(sheet, roles.get("truth"), council), *_gaps(sheet, questions)],
    )


def shown(questions: Questions, row: int) -> str:
    options = (f"{option.name}: {_cut(option.text or '')}" for option in questions.options(row))
    return "\n".join([_cut(questions.question(row)), *options])


def roles_in(sheet: Sheet, council: Council) -> dict[ColumnRole, int]:
    places: dict[ColumnRole, int | None] = {
        "question": None if sheet.template else sheet.place("question", *headings.QUESTION),
        "truth": _truth_place(sheet, council),
        "tag": sheet.place("tag", *headings.TAG),
    }
    return {role: place for role, place in places.items() if place is not None}


def marks_of(sheet: Sheet, council: Council) -> list[Marks]:
    """Rows that are marked alike share one."""
    names: TypeAdapter[str] = TypeAdapter(Name)
    roles, found = roles_in(sheet, council), dict[tuple[Truth | None, str], Marks]()
    known, tags = _truths(sheet, roles.get("truth"), council), sheet.cells(roles.get("tag"))
    for line, truth, tag in zip(sheet.lines, known, tags, strict=True):
        if (truth, tag) not in found:
            with refusing_invalid(f"The tag in {sheet.name}, row {line},"):
                name = tag and names.validate_python(" ".join(tag.replace("/", " ").split()))
            found[truth, tag] = Marks(truth=truth, tag=name or None)
    return [found[pair] for pair in zip(known, tags, strict=True)]


def amended(old: Sheet, new: Sheet, council: Council) -> Sheet:
    """The new file's columns replace their namesakes. One that it lacks or leaves empty stays."""
    old_roles = roles_in(old, council)
    new_roles = {
        role: place for role, place in roles_in(new, council).items() if _is_filled(new, place)
    }
    kept = {place for role, place in old_roles.items() if role not in new_roles}
    replaceable = {place: name for place, name in enumerate(old.columns) if place not in kept}
    columns, rows, moved_to = list(old.columns), [list(row) for row in old.rows], {}
    for place, name in enumerate(new.columns):
        if not (place in new.sent or _is_filled(new, place)):
            continue
        namesakes = (at for at, other in replaceable.items() if other.casefold() == name.casefold())
        moved_to[place] = at = next(namesakes, len(columns))
        replaceable.pop(at, None)
        columns[at : at + 1] = [name]
        for row, given in zip(rows, new.rows, strict=True):
            row[at : at + 1] = [given[place]]
    chosen = old_roles | {role: moved_to[place] for role, place in new_roles.items()}
    return Sheet(
        name=new.name,
        columns=columns,
        rows=rows,
        lines=new.lines,
        chosen=chosen,
        template=[part if isinstance(part, str) else moved_to[part] for part in new.template],
        option_places=[moved_to[place] for place in new.option_places],
        dated=(old.dated - set(moved_to.values())) | {moved_to[place] for place in new.dated},
    )


def _truths(sheet: Sheet, place: int | None, council: Council) -> list[Truth | None]:
    """Where the options have texts, the right one's text will do for its name."""
    labels, names = sheet.cells(place), names_of(council.options)
    read = {label: _truth_in(label, council) for label in set(labels)}
    found = [read[label] for label in labels]
    for row, texts in enumerate(zip(*map(sheet.cells, sheet.option_places), strict=True)):
        if found[row] is None and labels[row] and texts.count(labels[row]) == 1:
            found[row] = names[texts.index(labels[row])]
    return found


def _gaps(sheet: Sheet, questions: Questions) -> list[str]:
    lines = defaultdict(list)
    for row, line in enumerate(sheet.lines if sheet.sent else ()):
        for column in questions.empty_columns(row):
            lines[column].append(str(line))
    return [
        f"{_quoted(column)} is empty in row{'s' * (len(found) > 1)} {_some(found)}. "
        "Such a row is still asked, and is marked for review."
        for column, found in lines.items()
    ]


def _cut(text: str) -> str:
    rest = len(text) - _LONGEST_PROMPT
    return (
        f"{text[:_LONGEST_PROMPT]}… (and {counted(rest, 'more character')})" if rest > 0 else text
    )


def _truth_in(label: str, council: Council) -> Truth | None:
    """None for a label that is blank or not understood."""
    if council.form in (None, CLAIM):
        return truths.truth_in(label)
    with suppress(Refusal):
        return FORMS[council.form or ""].truth(label, council.options, council.unit)
    return None


def _reads_as_truths(labels: list[str], council: Council) -> bool:
    if council.form in (None, CLAIM):
        return truths.read_as_truths(labels)
    known = [_truth_in(label, council) is not None for label in labels if label]
    return 2 * sum(known) >= max(1, len(known))


def _truth_place(sheet: Sheet, council: Council) -> int | None:
    """A column with a vaguer heading is the truth only if it reads as one."""
    if (place := sheet.place("truth", *headings.TRUTH)) is not None:
        return place
    for name in headings.PERHAPS_TRUTH:
        with suppress(Refusal):
            if _reads_as_truths(sheet.column(name), council):
                return sheet.find(name)
    return None


def _odd_labels(sheet: Sheet, place: int | None, council: Council) -> list[str]:
    rows = zip(sheet.lines, sheet.cells(place), _truths(sheet, place, council), strict=True)
    odd = [
        (line, label) for line, label, truth in rows if truth is None and not truths.is_blank(label)
    ]
    if not odd:
        return []
    first_line = {label: line for line, label in reversed(odd)}
    found = []
    for label, times in Counter(label for _, label in odd).most_common():
        more = f" and {times - 1:,} more" if times > 1 else ""
        found.append(f"{_quoted(label)} (row {first_line[label]}{more})")
    what = {CHOICE: "Not an option", NUMBER: "Not a number"}.get(council.form or "")
    return [f"{what or 'Neither true nor false'}, so left blank: {_some(found)}."]


def _is_filled(sheet: Sheet, place: int) -> bool:
    return any(headings.as_text(row[place]).strip() for row in sheet.rows)


def _quoted(text: str) -> str:
    return f"“{text[:_LONGEST_NAME]}{'…' if len(text) > _LONGEST_NAME else ''}”"


def _some(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return listed([*names[:_MOST_NAMED], f"{rest:,} more"] if rest > 0 else names)
