from fractions import Fraction
from itertools import combinations, product

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from consensus.counting import fragility
from consensus.counting.blocs import PENDING, Bloc, exact
from consensus.counting.thrift import Unasked
from consensus.forms.claim.count import STANCES, count, is_split, settled
from consensus.forms.claim.overturn import seats_to_overturn
from consensus.forms.claim.thrift import next_wave

A, P, D = STANCES
WEIGHTS = st.sampled_from([0, 0.1, 0.2, 0.3, 1, 1, 2, 3, 7]).map(exact)


def councils(votes, providers=4, seats=3):
    bloc = st.builds(Bloc, WEIGHTS, st.lists(st.sampled_from(votes), min_size=1, max_size=seats))
    return st.lists(bloc, min_size=1, max_size=providers)


def court(*rows):
    return [Bloc(exact(weight), votes) for weight, *votes in rows]


def named(blocs):
    """The verdict, with the two that the user is told for PARTIAL kept apart."""
    return count(blocs), count(blocs) == P and is_split(blocs)


def places(blocs, wanted):
    return [(b, s) for b, bloc in enumerate(blocs) for s, v in enumerate(bloc.votes) if v in wanted]


def changed(blocs, changes):
    return [
        Bloc(bloc.weight, [changes.get((b, s), vote) for s, vote in enumerate(bloc.votes)])
        for b, bloc in enumerate(blocs)
    ]


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ([(3, A), (2, D)], A),
        ([(3, A), (2, D), (1, D)], P),
        ([(3, A, D), (2, D)], P),
        ([(1, A, A, A, A, A), (2, D)], D),
        ([(0.1, A), (0.2, A), (0.3, D)], P),
        ([(3, A, None), (2, D)], A),
        ([(3, A), (3, None)], "NO_QUORUM"),
        ([(3, A, None, None), (1, A)], "NO_QUORUM"),
        ([(0, A)], "NO_QUORUM"),
    ],
)
def test_the_weighted_median_and_quorum(rows, verdict):
    assert count(court(*rows)) == verdict


def test_partly_true_needs_most_of_the_seats_weight_to_say_so():
    assert not is_split(court((3, P), (2, A)))
    assert is_split(court((3, A, D), (2, P)))
    assert is_split(court((1, P), (1, A)))


@settings(max_examples=400)
@example(court((3, P), (3, P), (2, PENDING), (2, PENDING), (2, PENDING)))
@given(councils([A, D, P, P, None, PENDING]).filter(lambda c: len(places(c, [PENDING])) <= 4))
def test_a_verdict_is_early_exactly_when_no_outcome_could_change_it(blocs):
    pending = places(blocs, [PENDING])
    outcomes = product([A, D, P, None], repeat=len(pending))
    possible = {named(changed(blocs, dict(zip(pending, o, strict=True)))) for o in outcomes}
    certain = settled(blocs) and named(blocs)
    assert certain == (possible.pop() if len(possible) == 1 else None)


@settings(max_examples=200)
@given(councils([A, A, D, P, None], providers=3))
def test_the_fewest_seats_to_overturn_agrees_with_brute_force(blocs):
    verdict, voters = count(blocs), places(blocs, STANCES)
    overturning = (
        size
        for size in range(1, len(voters) + 1)
        for seats in combinations(voters, size)
        for new in product(STANCES, repeat=size)
        if count(changed(blocs, dict(zip(seats, new, strict=True)))) != verdict
    )
    assert seats_to_overturn(blocs) == (None if verdict == "NO_QUORUM" else next(overturning))


def test_equal_weights_and_the_loss_of_a_provider_are_recounts():
    def still_agrees(others):
        return count(others) == A

    blocs = dict(zip("abc", court((3, A), (1, D), (1, D)), strict=True))
    assert not fragility.survives_equal_weights(still_agrees, list(blocs.values()))
    assert fragility.pivotal_providers(still_agrees, blocs) == ["a"]


def waves(truth, prices):
    known = [Bloc(bloc.weight, [PENDING] * len(bloc.votes)) for bloc in truth]
    while not settled(known):
        pending = places(known, [PENDING])
        groups = [[Unasked(p, prices(p)) for p in pending if p[0] == b] for b in range(len(known))]
        wave = next_wave(known, groups)
        assert wave
        known = changed(known, {(b, s): truth[b].votes[s] for b, s in wave})
        yield wave, known


@settings(max_examples=200)
@given(councils([A, A, D, P, None], providers=6), st.randoms(use_true_random=False))
def test_thrift_always_reaches_the_full_courts_verdict(truth, random):
    prices = {place: random.choice([0, 1, 5, 50]) for place in places(truth, [*STANCES, None])}
    known = [truth, *(after for _, after in waves(truth, prices.get))][-1]
    assert settled(known) and named(known) == named(truth)


@given(st.lists(st.integers(1, 99), min_size=8, max_size=8))
def test_the_first_wave_is_the_cheapest_that_could_settle_it(costs):
    truth = court((3, A, A), (3, A, A), (2, A), (1, A), (1, A, A))
    prices = dict(zip(places(truth, [A]), costs, strict=True))
    cheapest = min(
        sum(map(prices.get, seats))
        for size in range(1, 9)
        for seats in combinations(prices, size)
        if settled(changed(truth, {place: PENDING for place in prices if place not in seats}))
    )
    first, _ = next(waves(truth, prices.get))
    assert sum(map(prices.get, first)) == cheapest


def test_thrift_leaves_seats_out_of_a_court_of_64():
    truth = [Bloc(Fraction(100 + i, 37), [A]) for i in range(64)]
    asked = [seat for wave, _ in waves(truth, lambda place: 1 + place[0] % 7) for seat in wave]
    assert len(asked) < 40
