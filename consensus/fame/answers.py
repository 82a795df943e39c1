"""Each question's likeliest answer, from known outcomes or from the seats' agreement alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from consensus.counting import dawid_skene
from consensus.forms.choice import earned as choices
from consensus.forms.choice.earned import Question
from consensus.forms.claim.count import SIDES
from consensus.forms.claim.earned import Fit, Votes

Known = Sequence[tuple[Question, str]]  # a claim has no options, and its truth is one of SIDES


def by_outcomes(known: Known, asked: Sequence[Question]) -> list[dict[str, float]]:
    """Each answer's chance. The questions are all claims, or all choices."""
    lessons, truths = [question for question, _ in known], [truth for _, truth in known]
    if lessons[0].options:
        return list(map(choices.Fit(lessons, truths).predict, asked))
    fit = Fit(Votes.of([each.casts for each in lessons]), np.array(truths) == SIDES[True])
    chances = map(float, fit.predict(Votes.of([each.casts for each in asked])))
    return [{SIDES[True]: chance, SIDES[False]: 1 - chance} for chance in chances]


def by_agreement(
    asked: Sequence[Question], times: Sequence[int] | None = None, known: Known = ()
) -> list[str | None]:
    """None where no seat has taken a side. A question may stand for several `times` its like."""
    questions = [*asked, *(question for question, _ in known)]
    options = [list(question.options or SIDES.values()) for question in questions]
    if same_options := len(set(map(frozenset, options))) == 1:
        options = [options[0]] * len(options)
    seats: dict[tuple[str, int], int] = {}
    cast = []
    for row, (question, names) in enumerate(zip(questions, options, strict=True)):
        sat = Counter[str]()
        for model, vote, *_ in question.casts:
            sat[model] += 1
            if vote in names:
                cast.append(
                    (row, seats.setdefault((model, sat[model]), len(seats)), names.index(vote))
                )
    if not cast:
        return [None] * len(asked)
    votes = np.full((len(questions), len(seats)), -1)
    rows, columns, given = np.array(cast).T
    votes[rows, columns] = given
    possible = np.arange(max(map(len, options))) < np.array([[len(names)] for names in options])
    for row, (_, truth) in enumerate(known, len(asked)):
        possible[row] = np.arange(possible.shape[1]) == options[row].index(truth)
    counts = np.array([*(times or [1] * len(asked)), *[1] * len(known)], dtype=float)
    best = dawid_skene.chances(votes, counts, possible, same_options=same_options).argmax(axis=1)
    has_votes = (votes >= 0).any(axis=1)
    return [options[row][best[row]] if has_votes[row] else None for row in range(len(asked))]
