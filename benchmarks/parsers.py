"""Whether any parser takes more than linear time, on replies made of one awkward piece."""

import gc
from collections.abc import Callable
from functools import partial

from benchmarks.rig import timed
from consensus.forms import form_of
from consensus.forms.auto.plain_claims import is_plainly_a_claim
from consensus.forms.claim.reader import read_ballot
from consensus.forms.form import Form
from consensus.grounding.arithmetic import calculate
from consensus.reading.answer import read_envelope
from consensus.reading.claims import read_claims
from consensus.reading.masking import Mask
from consensus.reading.ranking import read_ranking
from consensus.reading.report import read_report
from consensus.runs.brief import Brief, Seated, Sitting
from tests.reading.test_fuzz import ANSWERS, PIECES

SMALL, GROWTH = 4000, 4
SEAT = Seated(id="seat", model="openai:gpt-6-luna", provider="openai")


def form(name: str, *options: str) -> Form:
    council = Sitting(
        mode="vote", form=name, options=[*options], seats=[SEAT], weights={"openai": 1}
    )
    return form_of(Brief(question="Which?", council=council, today=""))


PARSERS: dict[str, tuple[Callable[[str], object], str]] = {
    "ballot": (read_ballot, "VOTE: "),
    "choice": (partial(form("choice", "Go", "Rust").read, seat=SEAT), "VOTE: "),
    "number": (partial(form("number").read, seat=SEAT), "ESTIMATE: 5\nRANGE: "),
    "auto": (is_plainly_a_claim, "Is "),
    "ranking": (partial(read_ranking, count=3), "FINAL RANKING: "),
    "envelope": (read_envelope, "UNKNOWNS: "),
    "report": (read_report, "## Disputes\n"),
    "claims": (partial(read_claims, answers=ANSWERS), '{"claims": ['),
    "arithmetic": (calculate, "1 = "),
    "mask": (Mask(["openai:gpt-6-luna"]), "I am "),
}


def main() -> None:
    gc.freeze()  # a full collection would pass for a slow parser
    pieces = [
        *PIECES,
        *(f"{piece}\n" for piece in PIECES),
        "1. A, ",
        "Response A = ",
        '{"a":',
        "I am ",
    ]
    print(f"{len(pieces)} pieces; {GROWTH} times the text should take {GROWTH} times as long")
    for name, (parse, opening) in PARSERS.items():
        found = []
        for piece in pieces:
            texts = (
                opening + piece * (size // len(piece)) + "}" for size in (SMALL, SMALL * GROWTH)
            )
            small, large = (timed(partial(parse, text), 5) for text in texts)
            found.append((large, large / small, piece))
        large, ratio, piece = max(found)
        worst = max((ratio for took, ratio, _ in found if took > 2), default=ratio)
        print(f"{name}: slowest {large:.1f} ms on {piece!r}; worst growth {worst:.1f}x")
