"""Reads a model's comparison of answers, and its check of claims. Every passage is verified."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from consensus.base.schema import Data
from consensus.reading.finding import Finding, Passage
from consensus.reading.json_reply import json_in, objects_in, text_in, word_in
from consensus.reading.passages import Source

_SHORTEST_PASSAGE = 10  # bytes
_STANCES = {
    "asserts": r"(?:assert|affirm|agree|support)(?:s|d|ed)?",
    "denies": r"deny|denie[sd]|(?:contradict|disagree|dispute|reject)(?:s|d|ed)?",
}
_SILENT = ("silent", "none", "absent", "n/a", "")


class Position(Data):
    seat: str
    stance: Literal["asserts", "denies"]
    sure: bool
    passage: str


class Extracted(Data):
    text: str
    opinion: bool
    positions: list[Position]
    doubted: bool = False  # a position on the other side was discarded


class Claims(Data):
    kind: Literal["claims"] = "claims"
    claims: list[Extracted]
    discarded: int = 0  # positions whose passage is not in the answer


class Checks(Data):
    kind: Literal["checks"] = "checks"
    findings: list[Finding]


def read_claims(reply: str, answers: Mapping[str, str]) -> Claims | None:
    """`answers` are by seat, in the order in which they were numbered."""
    seats = {str(number): seat for number, seat in enumerate(answers, 1)}
    sources = {seat: Source([text]) for seat, text in answers.items()}
    found = Claims(claims=[])
    for claim in objects_in(json_in(reply), "claims"):
        positions: list[Position] = []
        dropped: set[str | None] = set()
        for given in objects_in(claim, "positions"):
            seat = seats.get(word_in(given, "answer").removeprefix("answer").strip())
            if (said := word_in(given, "stance")) in _SILENT:
                continue
            stance: Any = next(
                (s for s, form in _STANCES.items() if re.fullmatch(form, said)), None
            )
            passage = text_in(given, "passage")
            if seat and stance and _is_from(passage, sources[seat], answers[seat]):
                sure = word_in(given, "sure") == "true"
                positions.append(Position(seat=seat, stance=stance, sure=sure, passage=passage))
            else:
                found.discarded += 1
                dropped.add(stance)
        taken = {(position.seat, position.stance): position for position in reversed(positions)}
        one_sided = [
            position
            for (seat, _), position in reversed(taken.items())
            if (seat, "asserts") not in taken or (seat, "denies") not in taken
        ]
        if one_sided and (text := text_in(claim, "claim")):
            opinion = word_in(claim, "opinion") == "true"
            doubted = bool(dropped - {position.stance for position in one_sided})
            found.claims.append(
                Extracted(text=text, opinion=opinion, positions=one_sided, doubted=doubted)
            )
    return found if found.claims else None


def read_checks(reply: str, cases: Sequence[tuple[Finding, Sequence[Passage]]]) -> Checks | None:
    """A claim keeps its earlier finding unless the reply quotes a passage that is really there."""
    rulings = {word_in(given, "claim"): given for given in objects_in(json_in(reply), "checks")}
    findings = []
    for number, (finding, passages) in enumerate(cases, 1):
        ruling = rulings.get(str(number), {})
        verdict: Any = word_in(ruling, "verdict")
        quote = text_in(ruling, "quote")
        held = next((p for p in passages if _is_from(quote, Source([p.text]), p.text)), None)
        if verdict in ("supported", "contradicted") and held:
            finding = Finding(
                claim=finding.claim,
                verdict=verdict,
                source=held.source,
                passage=quote,
                url=held.url,
            )
        elif verdict not in ("unsupported", "supported", "contradicted"):
            note = "It is an opinion." if verdict == "opinion" else "The model did not rule on it."
            finding = Finding(claim=finding.claim, verdict="unchecked", note=note)
        findings.append(finding)
    return Checks(findings=findings) if rulings else None


def _is_from(passage: str, source: Source, text: str) -> bool:
    """A stray word is in any text, and an omission could be the word "not"."""
    enough = min(_SHORTEST_PASSAGE, len(text.encode()) // 2)
    return len(passage.encode()) >= enough and source.holds(passage, whole=True)
