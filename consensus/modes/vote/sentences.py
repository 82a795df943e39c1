"""A vote in plain words, written once for the page, the terminal and the exports."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from consensus import court
from consensus.counting.vote import Bloc, Verdict, seated_weight, voted_weight, weight_by_stance
from consensus.runs.record import Fragility, Voice
from consensus.text import counted, listed

_HEADLINES = {"AGREE": "Agree", "DISAGREE": "Disagree", "NO_QUORUM": "No quorum"}
_ABSENCES = {
    "failed": "failed",
    "done": "abstained",
    "skipped": "not needed",
    "cancelled": "stopped",
    "waiting": "still to vote",
    "running": "still to vote",
}


def headline(verdict: str | None, *, split: bool, running: bool = False) -> str:
    if verdict is None:
        return "Voting" if running else "No verdict"
    return _HEADLINES.get(verdict) or ("Split" if split else "Partly true")


def verdict_sentence(
    verdict: Verdict | None, blocs: Sequence[Bloc], seats: Sequence[Voice], *, split: bool
) -> str:
    held = weight_by_stance(blocs)
    cast = _number(sum(held.values(), Fraction(0)))
    if verdict is None:
        finding = ""
    elif verdict == "NO_QUORUM":
        voted, seated = voted_weight(blocs), _number(seated_weight(blocs))
        turnout = f"Only {_number(voted)} of the {seated}" if voted else "None of the"
        finding = f"{turnout} seated weight voted, and a verdict needs more than half."
    elif verdict != "PARTIAL":
        side = "agrees" if verdict == "AGREE" else "disagrees"
        whole = held[verdict] == sum(held.values())
        share = "all of the" if whole else f"{_number(held[verdict])} of the {cast}"
        finding = f"The council {side}, with {share} weight cast."
    elif split:
        finding = "The council is split: neither side holds more than half of the weight cast."
    else:
        finding = "The council finds it partly true: most of the weight voted PARTIAL."
    return f"{finding} {_turnout(seats)}".strip()


def fragility_sentence(found: Fragility, seats: Sequence[Voice]) -> str:
    change = "changing its vote" if found.seats_to_overturn == 1 else "changing their votes"
    opening = f"{counted(found.seats_to_overturn, 'seat')} {change} would overturn it"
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
    failed = any(voice.status == "failed" for voice in seats)
    tests = ["equal weights", "the loss of any one provider"] + [
        "any vote by the failed seats"
    ] * failed
    return f"{opening}; it survives {listed(tests)}."


def _turnout(seats: Sequence[Voice]) -> str:
    absent = Counter(_ABSENCES[v.status] for v in seats if v.vote in (None, "ABSTAIN"))
    notes = [f"{number} {why}" for why, number in absent.items()]
    if carried := sum(voice.carried for voice in seats):
        notes.append(f"{carried} carried over")
    turnout = f"{len(seats) - absent.total()} of {counted(len(seats), 'seat')} voted"
    return f"{turnout} ({', '.join(notes)})." if notes else f"{turnout}."


def _number(weight: Fraction) -> str:
    return f"{round(float(weight), 2):g}"
