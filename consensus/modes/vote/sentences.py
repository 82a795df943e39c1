"""A vote in plain words, written once for the page, the terminal and the exports."""

from collections import Counter
from collections.abc import Sequence

from consensus.base.text import counted, listed
from consensus.config import court
from consensus.counting.blocs import NO_QUORUM, Bloc, in_figures, seated_weight, voted_weight
from consensus.forms.form import Answer, Form
from consensus.runs.result import Fragility, Voice

_ABSENCES = {
    "failed": "failed",
    "done": "abstained",
    "skipped": "not needed",
    "cancelled": "stopped",
    "waiting": "still to vote",
    "running": "still to vote",
}


def headline(
    form: type[Form], verdict: str, answer: Answer, *, split: bool, unit: str | None
) -> str:
    if verdict == NO_QUORUM:
        return "No quorum"
    return form.headline(verdict, answer, split=split, unit=unit)


def tone(form: type[Form], verdict: str, answer: Answer, options: Sequence[str]) -> str:
    return form.tone(str(answer), options) if verdict == form.answered else verdict


def verdict_sentence(
    form: Form, verdict: str | None, blocs: Sequence[Bloc], seats: Sequence[Voice]
) -> str:
    if verdict is None:
        return _turnout(seats)
    if verdict != NO_QUORUM:
        return f"{form.finding(verdict, blocs)} {_turnout(seats)}"
    voted, seated = voted_weight(blocs), in_figures(seated_weight(blocs))
    share = f"Only {in_figures(voted)} of the {seated}" if voted else "None of the"
    return f"{share} seated weight voted, and a verdict needs more than half. {_turnout(seats)}"


def fragility_sentence(form: Form, found: Fragility, seats: Sequence[Voice]) -> str:
    change = "changing its vote" if found.seats_to_overturn == 1 else "changing their votes"
    opening = f"{counted(found.seats_to_overturn, 'seat')} {change} {form.overturning}"
    if any(voice.status in ("skipped", "cancelled") for voice in seats):
        opening = f"Among those that voted, {opening}"
    labels = [court.label(name) for name in found.pivotal_providers]
    pivotal = listed(labels, "or") if len(labels) <= 3 else f"any one of {len(labels)} providers"
    weaknesses = {
        "only one provider voted": found.one_provider,
        "it does not survive equal weights": not found.survives_equal_weights,
        f"it would change without {pivotal}": labels and not found.one_provider,
        "the seats that failed could have changed it": found.failed_could_change,
    }
    if present := [words for words, holds in weaknesses.items() if holds]:
        return "; ".join([opening, *present]) + "."
    tests = ["equal weights", "the loss of any one provider"]
    if any(voice.status == "failed" for voice in seats):
        tests.append("any vote by the failed seats")
    return f"{opening}; it survives {listed(tests)}."


def _turnout(seats: Sequence[Voice]) -> str:
    absent = Counter(_ABSENCES[v.status] for v in seats if not v.counts)
    notes = [f"{number} {why}" for why, number in absent.items()]
    if carried := sum(voice.carried for voice in seats):
        notes.append(f"{carried} carried over")
    turnout = f"{len(seats) - absent.total()} of {counted(len(seats), 'seat')} voted"
    return f"{turnout} ({', '.join(notes)})." if notes else f"{turnout}."
