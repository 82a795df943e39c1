"""How far a table's answers can be trusted, in figures and in words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from consensus.base.fields import short_name
from consensus.base.options import names_of
from consensus.base.schema import Data
from consensus.base.text import counted, listed
from consensus.batches.jury import Jury
from consensus.batches.voted import Voted
from consensus.counting.agreement import alpha, kappa
from consensus.counting.intervals import Rate
from consensus.forms import NUMBER

_REVIEWED = (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_NONE = "no answer"


class SeatQuality(Data):
    seat: str
    name: str
    with_the_jury: Rate | None
    kappa: float | None  # against the jury
    right: Rate | None


class Confusion(Data):
    down: str
    across: str
    labels: list[str]
    counts: list[list[int]]


class AfterReview(Data):
    reviewed: float  # this share of the rows, the most doubtful first
    right: Rate


class Quality(Data):
    rows: int  # that have a verdict
    votes: int
    alpha: float | None
    answers: dict[str, Rate]  # how often each won, of the rows that have an answer
    seats: list[SeatQuality]
    accuracy: Rate | None
    earned_accuracy: Rate | None
    confusion: Confusion | None
    curve: list[AfterReview]
    has_full_truths: bool
    sentences: list[str]


def quality_of(jury: Jury) -> Quality:
    batch, is_number = jury.batch, jury.batch.council.form == NUMBER
    rows, sample = ([jury.rows[row] for row in some] for some in (jury.decided, jury.sample))
    ballots = Counter(voted.votes for voted in jury.rows.values())
    units = [([vote for vote in votes if vote], times) for votes, times in ballots.items()]
    labels = names_of(batch.council.options) or list(batch.form.votes)
    won = Counter(voted.answer for voted in rows if voted.answer is not None)
    earned = (jury.earned(row).answer == jury.rows[row].known for row in jury.sample)
    # Rows that are voted on alike are counted together, as a table has few kinds of them.
    alike = Counter((v.votes, v.answer, v.range and tuple(v.range)) for v in rows)
    found = Quality(
        rows=len(rows),
        votes=sum(len(votes) * times for votes, times in units),
        alpha=alpha(units, numbers=is_number),
        answers={name: Rate.of(won[name], won.total()) for name in labels if won},
        seats=[_seat(jury, place, alike, sample) for place in range(len(batch.models))],
        accuracy=_share(map(is_right, sample)),
        earned_accuracy=None if is_number else _share(earned),
        confusion=_confusion(labels, rows, sample) if labels and rows else None,
        curve=[] if all(map(is_right, sample)) else list(_curve(jury)),
        has_full_truths=jury.has_full_truths,
        sentences=[],
    )
    found.sentences = list(_in_words(found, jury))
    return found


def is_right(voted: Voted) -> bool:
    """A number is, if its range holds the truth."""
    if voted.range and isinstance(voted.known, int | float):
        return voted.range[0] <= voted.known <= voted.range[1]
    return voted.answer == voted.known


def _share(trials: Iterable[bool]) -> Rate | None:
    found = Counter(trials)
    return Rate.of(found[True], found.total()) if found else None


def _seat(jury: Jury, place: int, alike: Counter[Any], sample: list[Voted]) -> SeatQuality:
    pairs, agrees = Counter[tuple[Any, Any]](), Counter[bool]()
    for (votes, answer, span), times in alike.items():
        if (vote := votes[place]) and answer is not None:
            pairs[vote, answer] += times
            agrees[span[0] <= float(vote) <= span[1] if span else vote == answer] += times
    is_number, model = jury.batch.council.form == NUMBER, jury.batch.models[place]
    right = (voted.votes[place] == voted.known for voted in sample if voted.votes[place])
    return SeatQuality(
        seat=model,
        name=(jury.batch.council.seats or [])[place].title or short_name(model),
        with_the_jury=Rate.of(agrees[True], agrees.total()) if agrees else None,
        kappa=None if is_number else kappa(pairs),
        right=None if is_number else _share(right),
    )


def _confusion(labels: list[str], rows: list[Voted], sample: list[Voted]) -> Confusion:
    """With no truths to go by, it shows which answers the seats mix up."""
    down, across = ("Truth", "Jury's answer") if sample else ("Jury's answer", "Seats' votes")
    pairs = Counter((voted.known, voted.answer or _NONE) for voted in sample)
    for (answer, votes), times in Counter((v.answer, v.votes) for v in rows if not sample).items():
        for vote in filter(None, votes):
            pairs[answer or _NONE, vote] += times
    seen = {label for pair in pairs for label in pair}
    labels = [label for label in dict.fromkeys([*labels, _NONE]) if label in seen]
    counts = [[pairs[one, other] for other in labels] for one in labels]
    return Confusion(down=down, across=across, labels=labels, counts=counts)


def _curve(jury: Jury) -> Iterator[AfterReview]:
    """It takes a person to be right on the rows that they review."""
    wrong = {row for row in jury.sample if not is_right(jury.rows[row])}
    for share in _REVIEWED:
        left = wrong.difference(jury.by_doubt[: round(share * len(jury.by_doubt))])
        yield AfterReview(
            reviewed=share, right=Rate.of(len(jury.sample) - len(left), len(jury.sample))
        )


def _in_words(found: Quality, jury: Jury) -> Iterator[str]:
    if jury.batch.usage and jury.batch.usage.judges and found.answers:
        rates = listed([f"“{name}” {rate.words}" for name, rate in found.answers.items()])
        tied = found.rows - next(iter(found.answers.values())).contests
        left_out = f" They leave out {counted(tied, 'tied row')}." if tied else ""
        yield f"Win rates, with 95% intervals: {rates}.{left_out}"
    if found.alpha is not None:
        yield (
            f"The seats' agreement is {found.alpha:.2f}, from {counted(found.votes, 'vote')} "
            "(Krippendorff's alpha: 1 is perfect, and 0 is chance)."
        )
    if found.accuracy:
        what = "Its range holds the truth" if jury.batch.council.form == NUMBER else "It is right"
        rows = counted(found.accuracy.contests, "row")
        basis = (
            f"the {rows} with a truth" if found.has_full_truths else f"a random sample of {rows}"
        )
        yield f"{what} on {found.accuracy.words} of {basis}."
    elif found.rows:
        yield "Its accuracy is unknown. That takes a full truth column, or a spot check."
