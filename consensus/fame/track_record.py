"""The track record: how each model, and each way of counting, did on the user's own outcomes."""

from collections import Counter
from statistics import fmean

import numpy as np
import sqlalchemy as sa

from consensus.counting import track
from consensus.counting.earned import FEWEST_OUTCOMES, Array, Fit, Votes
from consensus.counting.thrift import unknown_as_dearest
from consensus.fame.leaderboard import Rate
from consensus.fame.outcomes import Case, Outcomes
from consensus.fame.track_schema import Accuracy, Bin, LineUp, Pair, TrackRecord
from consensus.runs.tables import scores
from consensus.settings import Settings
from consensus.text import counted

_BINS = 10
_PAIRS = 5


def track_record(outcomes: Outcomes, settings: Settings, group: str | None = None) -> TrackRecord:
    key = "track", group, settings.saved.model_dump_json(include={"weights"})
    return outcomes.kept(key, lambda: _work_out(outcomes, settings, outcomes.cases(group)))


def _work_out(outcomes: Outcomes, settings: Settings, cases: list[Case]) -> TrackRecord:
    votes = Votes.of([case.casts for case in cases])
    truths = np.array([case.truth for case in cases], dtype=bool)
    groups = Counter(name for case in outcomes.cases() for name in {case.tag, case.kind} if name)
    found = TrackRecord(
        outcomes=len(cases),
        groups=dict(groups.most_common(50)),
        sentence=f"{counted(len(cases), 'outcome')} so far. From {FEWEST_OUTCOMES}, ranks can be "
        "earned. Mark how votes turned out, or run a batch with a truth column.",
    )
    for model, signs in zip(votes.models, votes.signs.T, strict=True):
        voted = ~np.isnan(signs)
        found.models.append(_accuracy(model, signs[voted], truths[voted]))
    found.models.sort(key=lambda accuracy: -accuracy.right.low)
    if len(cases) < FEWEST_OUTCOMES:
        return found
    providers, prices = _providers_and_prices(outcomes)
    chance = track.earned(votes, truths)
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
    costs = unknown_as_dearest({model: prices[model] for model in votes.models})
    models, accuracy = track.cheapest(votes, truths, costs)
    priced = all(prices[model] is not None for model in costs) and any(costs.values())
    share = sum(costs[model] for model in models) / sum(costs.values()) if priced else None
    found.cheapest = LineUp(models=models, accuracy=accuracy, cost_share=share)
    seated = {model: providers[model] for model in votes.models}
    found.suggested_weights = track.ranks(Fit(votes, truths), seated)
    return found


def _methods(
    cases: list[Case],
    votes: Votes,
    truths: track.Truths,
    chance: Array,
    providers: dict[str, str],
    settings: Settings,
) -> list[Accuracy]:
    questions, names = [case.casts for case in cases], set(providers.values())

    def under_suggested_ranks(train: track.Rows, test: track.Rows) -> Array:
        weights = track.ranks(Fit(votes.rows(train), truths[train]), providers)
        return track.counted([questions[row] for row in test], providers, weights)

    leanings = {
        "Your ranks": track.counted(questions, providers, {n: settings.weight(n) for n in names}),
        "Equal weights": track.counted(questions, providers, dict.fromkeys(names, 1)),
        "Suggested ranks": track.cross_validated(len(cases), under_suggested_ranks),
        "Earned probability": chance - 0.5,
        "Best single model": track.best_single(votes, truths),
    }
    return [_accuracy(name, leaning, truths) for name, leaning in leanings.items()]


def _sentence(found: TrackRecord) -> str:
    ranks, *_, earned, single = (method.right.rate or 0 for method in found.methods)
    facts = (
        f"On {found.outcomes:,} outcomes, the best single model was right {single:.1%} of the "
        f"time, the earned probability {earned:.1%} and your ranks {ranks:.1%}."
    )
    if max(earned, ranks) - single > track.AS_GOOD:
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
