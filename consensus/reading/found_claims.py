"""Reads a reader's list of the claims in numbered sentences."""

import re
from collections.abc import Collection
from typing import Any, Literal

from consensus.base.schema import Data
from consensus.reading.json_reply import items_in, json_in, objects_in, text_in

LONGEST_CLAIM = 2000


class FoundClaim(Data):
    sentence: int
    claim: str


class FoundClaims(Data):
    kind: Literal["found_claims"] = "found_claims"
    claims: list[FoundClaim] = []
    no_claim: list[int] = []

    @property
    def settled(self) -> set[int]:
        return {*self.no_claim, *(found.sentence for found in self.claims)}


def read_found_claims(reply: str, asked: Collection[int]) -> FoundClaims | None:
    """A sentence whose claim can't be used is left in neither list, and so is asked about again."""
    holder, claims, spoilt = json_in(reply), [], set()
    for given in objects_in(holder, "claims"):
        number, text = _number(given.get("sentence")), " ".join(text_in(given, "claim").split())
        if number in asked and any(map(str.isalnum, text)) and len(text) <= LONGEST_CLAIM:
            claims.append(FoundClaim(sentence=number, claim=text))
        else:
            spoilt.add(number)
    claims = [found for found in claims if found.sentence not in spoilt]
    empty = set(map(_number, items_in(holder, "no_claim"))).intersection(asked)
    empty -= spoilt | {found.sentence for found in claims}
    is_in_form = any(name in reply for name in ('"claims"', '"no_claim"')) and holder
    return FoundClaims(claims=claims, no_claim=sorted(empty)) if is_in_form or claims else None


def _number(given: Any) -> int:
    found = re.fullmatch(r"\[?([0-9]{1,6})(?:\.0)?\]?", str(given).strip())
    return int(found[1]) if found else 0
