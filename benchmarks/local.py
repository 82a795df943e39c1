"""The default local council on 20 easy claims. Run `consensus local setup` first."""

import time
from collections import Counter
from statistics import median

from consensus.config import court
from consensus.engine import Engine
from consensus.requests.schema import Ask, Seat

# Model-labelled, and not used in tuning the prompt.
TRUE = [
    "The Pacific is the largest ocean on Earth.",
    "Spiders have eight legs.",
    "Rome is the capital of Italy.",
    "Plants use sunlight to make their food.",
    "Seven is a prime number.",
    "Canada is north of the United States.",
    "The heart pumps blood around the body.",
    "Shakespeare wrote Macbeth.",
    "Light travels faster than sound.",
    "An hour has sixty minutes.",
]
FALSE = [
    "The Sun orbits the Earth.",
    "Penguins can fly.",
    "Sydney is the capital of Australia.",
    "Two plus two equals five.",
    "Mount Everest is in South America.",
    "Iron floats in water.",
    "The Second World War ended in 1975.",
    "Mercury is the largest planet.",
    "Dogs are reptiles.",
    "The main language of Mexico is German.",
]


def main() -> None:
    engine, right, seconds = Engine(), Counter[str](), []
    for truth, claims in (("AGREE", TRUE), ("DISAGREE", FALSE)):
        for claim in claims:
            began = time.perf_counter()
            run_id = engine.start(
                Ask(question=claim, seats=[Seat(model=m) for m in court.EMBEDDED])
            )
            list(engine.follow(run_id))
            seconds.append(time.perf_counter() - began)
            record = engine.record(run_id)
            engine.delete(run_id)
            right.update(seat.id for seat in record.seats if seat.vote == truth)
            right["the council"] += record.verdict == truth
    engine.close()
    for name, number in right.items():
        print(f"{name}: {number} of {len(seconds)}")
    print(f"first verdict {seconds[0]:.1f} s, then a median of {median(seconds[1:]):.1f} s")
