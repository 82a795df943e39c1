"""The default local council on easy questions of each form. Run `consensus local setup` first."""

import time
from collections import Counter
from statistics import median
from typing import Any

from consensus.config import court
from consensus.engine import Engine
from consensus.records.record import Record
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


CHOICES = {  # the first option is right
    "Which is the largest planet?": ["Jupiter", "Mars", "Venus"],
    "Which is a mammal?": ["Whale", "Shark", "Trout", "None of the above"],
    "What is the capital of Australia?": ["Canberra", "Sydney"],
    "Which language compiles to machine code?": ["C++", "Bash"],
    "¿Cuál es un metal?": ["Hierro", "Oxígeno", "Carbón"],
}
NUMBERS = {
    ("How many legs has a spider?", None): 8,
    ("In what year did the Berlin Wall fall?", None): 1989,
    ("How tall is Mount Everest?", "m"): 8849,
    ("How many people live in France?", "people"): 68e6,
    ("What share of the Earth is covered by water?", "%"): 71,
}
SEATS = [Seat(model=model) for model in court.EMBEDDED]


def held(engine: Engine, **fields: Any) -> Record:
    record = engine.finish(engine.start(Ask(seats=SEATS, **fields)))
    engine.delete(record.id)
    return record


def main() -> None:
    engine = Engine()
    on_claims(engine)
    on_choices_and_numbers(engine)
    engine.close()


def on_choices_and_numbers(engine: Engine) -> None:
    choices = [(held(engine, question=q, options=o), o[0]) for q, o in CHOICES.items()]
    numbers = [
        (held(engine, question=question, form="number", unit=unit), truth)
        for (question, unit), truth in NUMBERS.items()
    ]
    right = sum(record.answer == truth for record, truth in choices)
    close = sum(abs(float(record.answer or 0) / truth - 1) < 0.05 for record, truth in numbers)
    for name, runs, score in (("choices", choices, right), ("numbers", numbers, close)):
        calls = [call for record, _ in runs for call in record.calls if call.stage == "answer"]
        read = sum(call.reading is not None for call in calls)
        print(f"{name}: {score} of {len(runs)} right; {read} of {len(calls)} ballots read at once")


def on_claims(engine: Engine) -> None:
    right, seconds = Counter[str](), []
    for truth, claims in (("AGREE", TRUE), ("DISAGREE", FALSE)):
        for claim in claims:
            began = time.perf_counter()
            record = held(engine, question=claim)
            seconds.append(time.perf_counter() - began)
            right.update(seat.id for seat in record.seats if seat.vote == truth)
            right["the council"] += record.verdict == truth
    for name, number in right.items():
        print(f"{name}: {number} of {len(seconds)}")
    print(f"first verdict {seconds[0]:.1f} s, then a median of {median(seconds[1:]):.1f} s")
