"""What a table's shortcut does to one of its votes."""

from collections.abc import Sequence

from consensus.counting.shortcut import Votes
from consensus.forms import form_of
from consensus.forms.form import Answer
from consensus.modes.vote.ballots import UNDECIDED, blocs
from consensus.runs.brief import Brief
from consensus.runs.outline import Settling
from consensus.runs.result import Voice

SENTENCE = "It stopped early, by what its table has shown of these seats."


def votes_of(seats: Sequence[Voice]) -> Votes:
    asked = (voice for voice in seats if voice.status not in UNDECIDED)
    return {voice.id: voice.vote if voice.counts else None for voice in asked}


def is_enough(brief: Brief, seats: Sequence[Voice]) -> bool:
    """The shortcut has its answer, and the plain count of those who were asked is the same."""
    shortcut, votes = brief.council.shortcut, votes_of(seats)
    if not shortcut or shortcut.audited or brief.council.rounds > 1:
        return False
    if (answer := shortcut.answer(votes)) is None:
        return False
    asked = blocs([voice for voice in seats if voice.id in votes], brief.council.weights)
    return form_of(brief).answer(list(asked.values())) == answer


def is_settled_so(brief: Brief, seats: Sequence[Voice]) -> bool:
    """The seats that were left out could have changed the count, had they been asked."""
    left_out = {voice.status for voice in seats if voice.status in UNDECIDED}
    if not brief.council.shortcut or left_out != {"skipped"} or not is_enough(brief, seats):
        return False
    everyone = list(blocs(seats, brief.council.weights).values())
    return form_of(brief).settled(everyone, closed=True) is None


def counted(brief: Brief, seats: Sequence[Voice]) -> Sequence[Voice]:
    """The seats whose weight is seated."""
    is_cut_short = is_settled_so(brief, seats)
    return [voice for voice in seats if voice.status != "skipped"] if is_cut_short else seats


def settling_of(brief: Brief, seats: Sequence[Voice], answer: Answer) -> Settling:
    shortcut = brief.council.shortcut
    if not (shortcut and shortcut.audited):
        return "learned" if is_settled_so(brief, seats) else "count"
    if shortcut.margin is None:
        return "sampled"
    return "confirmed" if shortcut.answer(votes_of(seats)) in (None, answer) else "refuted"
