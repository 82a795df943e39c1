"""Choices, against brute force."""

import json
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from consensus.counting import plurality
from consensus.counting.blocs import PENDING, Bloc
from consensus.counting.thrift import Unasked
from tests.forms.test_claim_count import changed, councils, places

OPTIONS = ["a", "b", "c"]


def by_hand(blocs):
    voted = sum(bloc.weight * len(bloc.cast) / len(bloc.votes) for bloc in blocs)
    if voted <= sum(bloc.weight for bloc in blocs) / 2:
        return set()
    held = Counter()
    for bloc in blocs:
        for vote in bloc.cast:
            held[vote] += bloc.weight / len(bloc.cast)
    return {option for option in held if held[option] == max(held.values())}


def futures(blocs):
    open_ = places(blocs, [PENDING])
    for votes in product([*OPTIONS, None], repeat=len(open_)):
        yield changed(blocs, dict(zip(open_, votes, strict=True)))


def thriftily(truth, prices):
    """The blocs once thrift has stopped asking."""
    names = {f"{b} {s}": (b, s) for b, s in places(truth, {v for b in truth for v in b.votes})}
    blocs = changed(truth, dict.fromkeys(names.values(), PENDING))
    while places(blocs, [PENDING]) and not plurality.is_certain(blocs):
        unasked = [
            [Unasked(f"{b} {s}", prices(b, s)) for s, v in enumerate(bloc.votes) if v == PENDING]
            for b, bloc in enumerate(blocs)
        ]
        wave = [names[seat] for seat in plurality.next_wave(blocs, unasked)]
        assert wave
        blocs = changed(blocs, {(b, s): truth[b].votes[s] for b, s in wave})
    return blocs


@given(councils([*OPTIONS, None]))
def test_the_leaders_are_those_of_a_count_by_hand(blocs):
    assert set(plurality.leaders(blocs)) == by_hand(blocs)


@given(councils([*OPTIONS, "a", None, PENDING], 3, 2))
@settings(max_examples=200)
def test_a_winner_is_certain_just_when_no_future_has_another(blocs):
    ahead = by_hand(blocs)
    is_so = len(ahead) == 1 and all(by_hand(future) == ahead for future in futures(blocs))
    assert plurality.is_certain(blocs) == is_so


@given(councils([*OPTIONS, "a", None], 3, 2))
def test_the_seats_to_overturn_are_the_fewest_that_can(blocs):
    ahead, cast = by_hand(blocs), places(blocs, OPTIONS)
    sizes = (
        size
        for size in range(1, len(cast) + 1)
        for seats in combinations(cast, size)
        for votes in product(OPTIONS, repeat=size)
        if by_hand(changed(blocs, dict(zip(seats, votes, strict=True)))) != ahead
    )
    assert plurality.seats_to_overturn(blocs, OPTIONS) == (next(sizes) if ahead else None)


@given(councils([*OPTIONS, "a", None]), st.randoms())
def test_thrift_gives_the_whole_councils_answer(truth, chance):
    asked = thriftily(truth, lambda b, s: chance.random())
    assert set(plurality.leaders(asked)) == by_hand(truth)


@given(councils(["a"], 3, 2), st.randoms())
def test_thrifts_first_wave_is_the_cheapest_that_could_settle_it(truth, chance):
    seats = places(truth, ["a"])
    prices = {seat: chance.randint(1, 50) for seat in seats}
    unasked = changed(truth, dict.fromkeys(seats, PENDING))
    enough = [
        sum(prices[seat] for seat in wave)
        for size in range(len(seats) + 1)
        for wave in combinations(seats, size)
        if plurality.is_certain(changed(unasked, dict.fromkeys(wave, "a")))
    ]
    asked = places(thriftily(truth, lambda b, s: prices[b, s]), ["a"])
    assert sum(prices[seat] for seat in asked) == min(enough, default=sum(prices.values()))


def test_thrift_changes_no_answer_on_real_votes(shared_data):
    for line in (shared_data / "sciq-votes.jsonl").read_text("utf-8").splitlines()[::4]:
        votes = {}
        for cast in json.loads(line)["votes"]:
            votes.setdefault(cast["provider"], []).append(cast["vote"])
        truth = [Bloc(Fraction(len(name) % 3 + 1), cast) for name, cast in votes.items()]
        assert set(plurality.leaders(thriftily(truth, lambda b, s: b + s))) == by_hand(truth)
