"""The track record: how each model, and each way of counting, did on the user's own outcomes."""

from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import fmean

import numpy as np
import sqlalchemy as sa

from consensus.base.schema import Data
from consensus.base.text import counted
from consensus.config.settings import Settings
from consensus.counting.intervals import Rate
from consensus.counting.learning import Rows, cross_validated, ranks
from consensus.counting.logit import FEWEST_OUTCOMES, Array
from consensus.counting.thrift import unknown_as_dearest
from consensus.fame.choices import on_choices
from consensus.fame.numbers import on_numbers
from consensus.fame.track_schema import Accuracy, Bin, LineUp, Pair, TrackRecord
from consensus.forms import CHOICE, CLAIM, NUMBER
from consensus.forms.claim import line_up, track
from consensus.forms.claim.earned import Fit, Votes
from consensus.records.outcomes import Case, Outcomes
from consensus.store.listing import BATCH
from consensus.store.named import NamedItems
from consensus.store.tables import scores

_BINS = 10
_PAIRS = 300


class _Table(Data):
    """As much of a stored batch as is needed to name it."""

    id: str
    name: str


def track_record(outcomes: Outcomes, settings: Settings, group: str | None = None) -> TrackRecord:
    """`group` is a tag, a kind or a table's file name."""
    key = "track", group, settings.saved.model_dump_json(include={"weights"})
    return outcomes.kept(key, lambda: _work_out(outcomes, settings, group))


def _work_out(outcomes: Outcomes, settings: Settings, group: str | None) -> TrackRecord:
    tables = NamedItems(outcomes.database, "batch", _Table).all()
    files = {BATCH + table.id: table.name.casefold() for table in tables}

    def groups_of(case: Case) -> list[str]:
        return list(dict.fromkeys(filter(None, [case.tag, case.kind, files.get(case.table or "")])))

    known = outcomes.cases()
    cases = [case for case in known if group is None or group.casefold() in groups_of(case)]
    claims, choices, numbers = (
        [case for case in cases if case.form == form] for form in (CLAIM, CHOICE, NUMBER)
    )
    providers, prices = _providers_and_prices(outcomes) if cases else ({}, {})
    found = _on_claims(claims, providers, prices, settings)
    found.outcomes = len(cases)
    found.groups = dict(Counter(name for c in known for name in groups_of(c)).most_common(50))
    found.choices = on_choices(choices, providers, settings) if choices else None
    found.numbers = on_numbers(numbers) if numbers else None
    for model in (*found.models, *(found.choices.models if found.choices else ())):
        model.cost_usd = prices.get(model.name)
    if cases and not claims:
        found.sentence = ""
    return found


def _on_claims(
    cases: list[Case],
    providers: dict[str, str],
    prices: dict[str, float | None],
    settings: Settings,
) -> TrackRecord:
    votes = Votes.of([case.casts for case in cases])
    truths = np.array([case.truth for case in cases], dtype=bool)
    found = TrackRecord(
        outcomes=len(cases),
        groups={},
        sentence=f"{counted(len(cases), 'outcome')} so far. From {FEWEST_OUTCOMES}, ranks can be "
        "earned. Mark how votes turned out, or run a batch with a truth column.",
    )
    for model, signs in zip(votes.models, votes.signs.T, strict=True):
        voted = ~np.isnan(signs)
        found.models.append(_accuracy(model, signs[voted], truths[voted]))
    found.models.sort(key=lambda accuracy: -accuracy.right.low)
    if len(cases) < FEWEST_OUTCOMES:
        return found
    chance = _table_by_table(cases, lambda rows: track.earned(votes.rows(rows), truths[rows]))
    found.methods = _methods(cases, votes, truths, chance, providers, settings)
    found.sentence = _sentence(found)
    bins = np.minimum(_BINS - 1, (chance * _BINS).astype(int))
    found.calibration = [
        Bin(said=chance[inside].mean(), happened=Rate.of(truths[inside].sum(), int(inside.sum())))
        for inside in (bins == number for number in np.unique(bins))
    ]
    pairs = sorted(track.error_correlations(votes, truths), key=lambda pair: -pair[2])
    found.pairs = [Pair(models=[a, b], correlation=alike) for a, b, alike in pairs[:_PAIRS]]
    found.usual_voters = voters = float((~np.isnan(votes.signs)).sum(axis=1).mean())
    if pairs:
        found.independent_votes = track.independent_votes(voters, fmean(p[2] for p in pairs))
    found.cheapest = _cheapest(votes, truths, {model: prices[model] for model in votes.models})
    seated = {model: providers[model] for model in votes.models}
    found.suggested_weights = ranks(Fit(votes, truths).influence(), seated)
    if in_tables := sum(case.table is not None for case in cases):
        found.weights_note = (
            f"{in_tables:,} of these outcomes came from tables. Ranks that you adopt count in "
            "every vote, so adopt them only if your other questions are alike."
        )
    return found


def _table_by_table(cases: list[Case], answer: Callable[[Rows], Array]) -> Array:
    """Each table is answered from its own rows. Those too small for that are taken together."""
    sizes = Counter(case.table for case in cases)
    parts: dict[str | None, list[int]] = defaultdict(list)
    for row, case in enumerate(cases):
        parts[case.table if sizes[case.table] >= FEWEST_OUTCOMES else None].append(row)
    answers = np.zeros(len(cases))
    for rows in parts.values():
        answers[rows] = answer(np.array(rows))
    return answers


def _cheapest(votes: Votes, truths: track.Truths, prices: dict[str, float | None]) -> LineUp:
    costs = unknown_as_dearest(prices)
    found = line_up.cheapest(votes, truths, costs)
    priced = None not in prices.values() and any(costs.values())
    share = sum(costs[model] for model in found.models) / sum(costs.values()) if priced else None
    sentence = (
        f"Chosen on {found.chosen_on:,} outcomes. On the other {found.scored_on:,}, its earned "
        f"probability was right {found.accuracy:.1%} of the time, and that of every model "
        f"together {found.everyone:.1%}."
    )
    if found.everyone - found.accuracy > track.AS_GOOD:
        sentence += " So it fell short there, and the saving may cost you right answers."
    return LineUp(**found._asdict(), cost_share=share, sentence=sentence)


def _methods(
    cases: list[Case],
    votes: Votes,
    truths: track.Truths,
    chance: Array,
    providers: dict[str, str],
    settings: Settings,
) -> list[Accuracy]:
    questions, names = [case.casts for case in cases], set(providers.values())

    def under_suggested_ranks(train: Rows, test: Rows) -> Array:
        weights = ranks(Fit(votes.rows(train), truths[train]).influence(), providers)
        return track.counted([questions[row] for row in test], providers, weights)

    leanings = {
        "Your ranks": track.counted(questions, providers, {n: settings.weight(n) for n in names}),
        "Equal weights": track.counted(questions, providers, dict.fromkeys(names, 1)),
        "Suggested ranks": cross_validated(len(cases), under_suggested_ranks),
        "Earned probability": chance - 0.5,
        "Best single model": track.best_single(votes, truths),
        "Always the commonest answer": _table_by_table(
            cases, lambda rows: track.commonest(truths[rows])
        ),
    }
    return [_accuracy(name, leaning, truths) for name, leaning in leanings.items()]


def _sentence(found: TrackRecord) -> str:
    *ways, commonest = (method.right.rate or 0 for method in found.methods)
    own, *_, earned, single = ways
    facts = (
        f"On {found.outcomes:,} outcomes, the best single model was right {single:.1%} of the "
        f"time, the earned probability {earned:.1%} and your ranks {own:.1%}."
    )
    if max(ways) - commonest <= track.AS_GOOD:
        return f"Always giving the commonest answer would do as well, at {commonest:.1%}. {facts}"
    if max(earned, own) - single > track.AS_GOOD:
        return facts
    return f"One model would do: {found.models[0].name}. {facts}"


def _accuracy(name: str, leanings: Array, truths: track.Truths) -> Accuracy:
    return Accuracy(name=name, right=Rate.of(track.credit(leanings, truths).sum(), len(truths)))


def _providers_and_prices(outcomes: Outcomes) -> tuple[dict[str, str], dict[str, float | None]]:
    query = sa.select(
        scores.c.model, sa.func.max(scores.c.provider), sa.func.avg(scores.c.cost_usd)
    )
    with outcomes.database.reading() as connection:
        rows = connection.execute(query.where(scores.c.vote.is_not(None)).group_by("model")).all()
    # A model that has never voted still holds its seat's share of the quorum.
    silent = {
        cast.model: cast.model.partition(":")[0] for c in outcomes.cases() for cast in c.casts
    }
    return silent | {row[0]: row[1] for row in rows}, {row[0]: row[2] for row in rows}
