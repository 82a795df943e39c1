"""A check as it is stored: a short heading for lists, and the draft with its claims."""

import hashlib
import json
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.engine import Engine
from consensus.groups.keeper import Keeper, Kept, Material
from consensus.modes import reader
from consensus.requests.schema import Ask, Council, Seat
from consensus.store.named import NamedItems

_CONTEXT = 1200  # characters before a stretch
_OPENING = 200  # and of the draft's start, which tends to name its subject


class Check(Kept):
    title: str
    setting: str  # a digest of all that a verdict depends on, besides its claim
    text_digest: str
    sources: list[str]  # their names
    warning: str | None
    readers: list[Seat]
    searchers: list[Seat]  # the seats that can search the web
    votes: bool  # the user has said yes to them
    local: bool  # its models take turns
    reading_usd: float
    vote_usd: float | None  # the estimate for one, with every seat asked
    research_usd: float | None
    unpriced: bool
    outcome: str = ""  # in a few words, as its last pass left it


class Claim(Data):
    text: str
    run: str  # named after its words, so that a claim that is repeated has one vote
    wanted: bool = True
    research: str | None = None  # the run that looks into it on the web


class Sentence(Data):
    start: int
    end: int
    read: Literal["due", "done", "failed", "skipped"] = "due"  # skipped, by its reader, twice
    why: str | None = None  # it failed
    claims: list[Claim] = []
    replacement: str | None = None  # a correction that the user has accepted


class Draft(Data):
    text: str
    sentences: list[Sentence]
    stretches: list[tuple[int, int]]  # of the sentences that a reader is given at once
    known: dict[str, str] = {}  # by claim, the votes of the check that this one builds on

    def words(self, sentence: Sentence) -> str:
        return self.text[sentence.start : sentence.end]

    @property
    def claims(self) -> list[Claim]:
        return [claim for sentence in self.sentences for claim in sentence.claims]

    def stretch(self, index: int) -> str:
        first, after = self.stretches[index]
        start = self.sentences[first].start
        before = self.text[:start].strip()
        if len(before) > _OPENING + _CONTEXT:
            before = f"{before[:_OPENING]} … {before[-_CONTEXT:]}"
        numbered = {n + 1: self.words(self.sentences[n]) for n in range(first, after)}
        return reader.stretch(before if any(map(str.isalnum, before)) else "", numbered)


class Checks(Keeper[Check]):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine, "check", Check)
        self.drafts = NamedItems(engine.database, "check draft", Draft)
        self.sources = NamedItems(engine.database, "check sources", Material)

    def newest_first(self) -> list[Check]:
        return sorted(self.stored.all(), key=lambda check: -check.created_at)

    def edit(self, check_id: str, change: Callable[[Draft], object]) -> Draft:
        def changed(draft: Draft) -> Draft:
            change(draft)
            return draft

        return self.drafts.change(check_id, changed) or self.drafts.get(check_id)

    def delete(self, check_id: str) -> None:
        """A vote stays for as long as another check shows it."""
        check = self.at_rest(check_id)
        others = [
            c.id for c in self.stored.all() if c.setting == check.setting and c.id != check.id
        ]
        kept = {run for other in others for run in self._runs_of(other)}
        doomed = {*self.group(check).standing(1).paid, *self._runs_of(check.id)} - kept
        for run_id in filter(self.engine.store.created_at, doomed):
            self.engine.cancel(run_id)
            self.engine.store.delete(run_id)
        for items in (self.stored, self.drafts, self.sources):
            items.delete(check.id)

    def _runs_of(self, check_id: str) -> set[str]:
        claims = draft.claims if (draft := self.drafts.find(check_id)) else []
        return {run for claim in claims for run in (claim.run, claim.research) if run}


def claim_in(check: Check, draft: Draft, text: str) -> Claim:
    """One that the draft already makes shares its vote, whatever its case and spacing."""
    if not any(map(str.isalnum, text := " ".join(text.split()))):
        raise Refusal("A claim needs some words.")
    key = _key(text)
    if same := next((claim for claim in draft.claims if _key(claim.text) == key), None):
        return Claim(text=text, run=same.run, research=same.research)
    known = (run for claim, run in draft.known.items() if _key(claim) == key)
    return Claim(text=text, run=next(known, f"{check.id}-{digest(key)[:10]}"))


def to_read(check: Check, stretch: str) -> Ask:
    limits = check.council.model_dump(include={"timeout_s", "idle_timeout_s", "max_tokens"})
    return Ask(mode=reader.NAME, seats=check.readers, question=stretch, **limits)


def to_vote(council: Council, claim: str, sources: Material) -> Ask:
    return Ask(**dict(council), question=claim, documents=sources.documents)


def researching(council: Council, searchers: list[Seat]) -> Council:
    """With thrift, the cheapest could settle it again before the others had searched."""
    changes = {"seats": searchers, "research": True, "thrift": False}
    return council.model_copy(update=changes)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@lru_cache(maxsize=8192)
def _key(claim: str) -> str:
    return unicodedata.normalize("NFC", claim).casefold().rstrip(".\u3002 ")
