from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given

from consensus.counting import median
from consensus.counting.blocs import PENDING, Bloc
from tests.forms.test_claim_count import changed, councils, court, places


def ranged(*guesses):
    return [Bloc(Fraction(1), [str(estimate)], [(low, high)]) for low, estimate, high in guesses]


@pytest.mark.parametrize(
    ("rows", "answer"),
    [
        ([(1, "1"), (1, "2"), (1, "1e9")], 2),
        ([(3, "10"), (1, "20"), (1, "30")], 10),
        ([(2, "10"), (1, "20"), (1, "30")], 15),
        ([(1, "0.1"), (0, "0.11"), (1, "0.2")], 0.15),
        ([(2, "10", None), (1, "20", "20", "20")], 10),
        ([(1, "-5"), (1, "0")], -2.5),
        ([(1, "5"), (1, None)], None),
    ],
)
def test_the_weighted_median(rows, answer):
    assert median.median(court(*rows)) == answer


@given(councils(["1", "2", "2", "3", None, PENDING], 3, 2))
def test_an_estimate_is_certain_just_when_no_future_has_another(blocs):
    now, open_ = median.median(blocs), places(blocs, [PENDING])
    futures = product(["0", "2", "9", None], repeat=len(open_))
    ends = {median.median(changed(blocs, dict(zip(open_, f, strict=True)))) for f in futures}
    assert (median.extremes(blocs) == [now, now]) == (ends == {now})


def test_seats_that_agree_keep_their_range_and_those_that_differ_widen_it():
    assert median.pooled_range(ranged((80, 120, 200), (80, 120, 200))) == (80, 200)
    assert median.pooled_range(ranged((7, 7, 7), (7, 7, 7))) == (7, 7)
    low, high = median.pooled_range(ranged((9, 10, 11), (99, 100, 101)))
    assert 9 < low < 10 and 100 < high < 101


def test_one_wild_seat_among_many_stretches_neither_the_answer_nor_its_range():
    blocs = ranged(*[(80, 120, 200)] * 19, (1e29, 1e30, 1e31))
    low, high = median.pooled_range(blocs)
    assert median.median(blocs) == 120 and 80 <= low < 85 and 200 < high < 240
    assert median.seats_to_leave(blocs, (low, high)) == 9
