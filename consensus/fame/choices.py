"""The track record on choices. Whatever is learned is scored on other outcomes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from consensus.base.text import counted
from consensus.config.settings import Settings
from consensus.counting import plurality
from consensus.counting.blocs import Bloc, Vote, exact
from consensus.counting.intervals import Rate
from consensus.counting.learning import Rows, cross_validated, ranks
from consensus.counting.logit import FEWEST_OUTCOMES, Array
from consensus.fame.track_schema import Accuracies, Accuracy
from consensus.forms.choice.earned import Question
from consensus.records.outcomes import Case, fit_on_choices


def on_choices(cases: list[Case], providers: Mapping[str, str], settings: Settings) -> Accuracies:
    credits: dict[str, dict[int, float]] = defaultdict(dict)
    for row, case in enumerate(cases):
        for cast in case.casts:
            if cast.vote:
                credits[cast.model][row] = float(cast.vote == case.truth)
    models = [_accuracy(model, list(rows.values())) for model, rows in credits.items()]
    found = Accuracies(
        outcomes=len(cases),
        sentence=f"{counted(len(cases), 'choice')} with an outcome so far. From "
        f"{FEWEST_OUTCOMES}, weights can be earned.",
        models=sorted(models, key=lambda accuracy: -accuracy.right.low),
    )
    if len(cases) < FEWEST_OUTCOMES:
        return found

    def under(weight: Callable[[str], float], rows: Sequence[int] | Rows) -> Array:
        return np.array([_credit(cases[row], providers, weight) for row in rows])

    def under_suggested_ranks(train: Rows, test: Rows) -> Array:
        fit = fit_on_choices([cases[row] for row in train])
        return under(ranks(fit.influence(), providers).__getitem__, test)

    def earned(train: Rows, test: Rows) -> Array:
        fit, asked = fit_on_choices([cases[row] for row in train]), [cases[row] for row in test]
        chances = [fit.predict(Question(case.options, case.casts)) for case in asked]
        answers = [max(each, key=each.__getitem__) for each in chances]
        return np.array([answer == case.truth for answer, case in zip(answers, asked, strict=True)])

    def best_single(train: Rows, test: Rows) -> Array:
        best = max(credits.values(), key=lambda rows: sum(rows.get(row, 0) for row in train))
        return np.array([best.get(row, 1 / len(cases[row].options)) for row in test])

    methods = {
        "Your ranks": under(settings.weight, range(len(cases))),
        "Equal weights": under(lambda provider: 1, range(len(cases))),
        "Suggested ranks": cross_validated(len(cases), under_suggested_ranks),
        "Earned probability": cross_validated(len(cases), earned),
        "Best single model": cross_validated(len(cases), best_single),
    }
    found.methods = [_accuracy(name, list(credit)) for name, credit in methods.items()]
    own, *_, learned, single = (credit.mean() for credit in methods.values())
    found.sentence = (
        f"On {len(cases):,} choices, the best single model was right {single:.1%} of the time, "
        f"the earned probability {learned:.1%} and your ranks {own:.1%}."
    )
    seated = {model: providers[model] for model in credits}
    found.suggested_weights = ranks(fit_on_choices(cases).influence(), seated)
    return found


def _credit(case: Case, providers: Mapping[str, str], weight: Callable[[str], float]) -> float:
    """A tie is as right as a guess among the tied options, and no quorum as one among them all."""
    votes: dict[str, list[Vote]] = defaultdict(list)
    for cast in case.casts:
        votes[providers[cast.model]].append(cast.vote)
    ahead = plurality.leaders([Bloc(exact(weight(name)), cast) for name, cast in votes.items()])
    return (case.truth in (ahead or case.options)) / len(ahead or case.options)


def _accuracy(name: str, credits: Sequence[float]) -> Accuracy:
    return Accuracy(name=name, right=Rate.of(sum(credits), len(credits)))
