"""What thrift costs on real votes, and how long planning and fragility take for 64 seats."""

import random
from collections.abc import Sequence
from functools import partial

from benchmarks.rig import real_votes, timed
from consensus.config import court
from consensus.counting import fragility
from consensus.counting.blocs import PENDING, Bloc, Vote, exact
from consensus.counting.thrift import Unasked
from consensus.forms.claim.count import STANCES, count, settled
from consensus.forms.claim.overturn import seats_to_overturn
from consensus.forms.claim.thrift import next_wave
from llm_providers.contract import Endpoint, Usage
from llm_providers.prices import cost_of
from llm_providers.routes import ROUTES

GROUPS = {
    route: [seat for seat in court.SEATS if seat.startswith(f"{route}:")]
    for route in dict.fromkeys(seat.partition(":")[0] for seat in court.SEATS)
}
PRICES = {
    seat: cost_of(Endpoint(ROUTES[route], ""), seat.partition(":")[2], Usage(300, 200)) or 0
    for route, seats in GROUPS.items()
    for seat in seats
}


def standing(votes: dict[str, Vote]) -> list[Bloc]:
    return [
        Bloc(exact(court.WEIGHTS.get(route, 1)), [votes.get(seat, PENDING) for seat in seats])
        for route, seats in GROUPS.items()
    ]


def on_real_votes(questions: Sequence[Sequence[str | None]]) -> None:
    spent, waves, changed = 0.0, 0, 0
    for row in questions:
        everyone = dict(zip(court.SEATS, row, strict=True))
        asked: dict[str, Vote] = {}
        while not (verdict := settled(standing(asked))):
            left = [
                [Unasked(s, PRICES[s]) for s in seats if s not in asked]
                for seats in GROUPS.values()
            ]
            asked |= {seat: everyone[seat] for seat in next_wave(standing(asked), left)}
            waves += 1
        spent += sum(PRICES[seat] for seat in asked)
        changed += verdict != count(standing(everyone))
    share = spent / len(questions) / sum(PRICES.values())
    print(f"{len(questions):,} questions: {changed} verdicts changed, {share:.3f} of the full cost")
    print(f"{waves / len(questions):.2f} waves a question")


def assess(blocs: list[Bloc]) -> object:
    verdict = count(blocs)
    return seats_to_overturn(blocs), weak_points(lambda others: count(others) == verdict, blocs)


def weak_points(stands: fragility.Stands, blocs: list[Bloc]) -> object:
    pivotal = fragility.pivotal_providers(stands, {str(i): bloc for i, bloc in enumerate(blocs)})
    return fragility.survives_equal_weights(stands, blocs), pivotal


def main() -> None:
    if questions := real_votes():
        on_real_votes(questions)
    chance = random.Random(1)
    for providers in (1, 8, 32, 64):
        size = 64 // providers
        weights = [exact(round(chance.uniform(0.5, 5), 2)) for _ in range(providers)]
        unasked = [[Unasked(f"{w} {s}", chance.random()) for s in range(size)] for w in weights]
        plan = timed(partial(next_wave, [Bloc(w, [PENDING] * size) for w in weights], unasked))
        weak = timed(partial(assess, [Bloc(w, chance.choices(STANCES, k=size)) for w in weights]))
        print(f"64 seats under {providers} providers: plan {plan:.1f} ms, fragility {weak:.1f} ms")
