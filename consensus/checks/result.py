"""What a check amounts to: `consensus-check/1`."""

from collections import Counter
from functools import lru_cache
from typing import Any, Literal, get_args

from consensus.base.schema import Data
from consensus.base.text import counted, dollars, listed
from consensus.checks.check import Check, Checks, Claim, Draft, Sentence
from consensus.checks.mending import mended
from consensus.counting.blocs import NO_QUORUM
from consensus.forms.claim.count import LEANINGS
from consensus.runs.outline import Cited, Outline
from consensus.runs.result import Reason

# The gravest first, which is the one that its sentence is marked with.
Mark = Literal["wrong", "disputed", "partly", "unchecked", "waiting", "holds", "no claim"]
MARKS: tuple[Mark, ...] = get_args(Mark)
DOUBTFUL = MARKS[:3]
_OF_A_LEANING: dict[float, Mark] = {1: "holds", -1: "wrong", 0: "partly"}
_OF_A_VERDICT = {stance: _OF_A_LEANING[leaning] for stance, leaning in LEANINGS.items()}
_IN_WORDS = {
    "holds": ("holds", "hold"),
    "partly": ("partly true",) * 2,
    "waiting": ("to come",) * 2,
}
Status = Literal["running", "listed", "stopped", "finished"]


class CheckedClaim(Data):
    claim: str
    sentence: int  # its place in `sentences`
    start: int  # of that sentence in `text`, in code points
    end: int
    wanted: bool
    mark: Mark
    run: str | None = None
    verdict: str | None = None
    answer: str | None = None
    because: Reason | None = None
    against: Reason | None = None
    correction: str | None = None
    suggestion: str | None = None  # its sentence with that correction made
    sources: list[Cited] = []
    silent: bool = False  # there are sources, and no seat has found a passage on it in them
    researched: bool = False
    why: str | None = None  # it is unchecked


class CheckedSentence(Data):
    start: int
    end: int
    mark: Mark
    replacement: str | None


class Unchecked(Data):
    start: int
    end: int
    why: str


class Offer(Data):
    claims: int
    cost_usd: float | None
    sentence: str


class CheckResult(Data):
    format: Literal["consensus-check/1"] = "consensus-check/1"
    id: str
    status: Status
    created_at: float
    title: str
    text: str
    corrected: str | None  # the text with the corrections that the user has accepted, if any
    sources: list[str]
    cost_usd: float  # what this check has paid, without the votes that it took over
    budget_usd: float
    outcome: str
    problem: str | None
    warning: str | None
    counts: dict[Mark, int]  # of the claims, with a repeated one once
    claims: list[CheckedClaim]
    sentences: list[CheckedSentence]
    unchecked: list[Unchecked]
    to_vote: Offer | None  # what starting or resuming it would ask
    to_research: Offer | None


def result_of(checks: Checks, check: Check) -> CheckResult:
    check, is_running = checks.as_it_stands(check)  # first, so that none of its runs ends unseen
    group = checks.group(check)
    is_running |= bool(group.under_way())
    draft = checks.drafts.get(check.id)
    ids = {run for claim in draft.claims for run in (claim.run, claim.research) if run}
    runs = {run.id: run for run in checks.engine.listing.outlined(ids)}
    is_pending = is_running or not check.votes
    claims, sentences, unchecked = [], [], []
    due: set[str] = set()
    for place, sentence in enumerate(draft.sentences):
        own = [_claim(check, draft, place, c, runs, is_pending=is_pending) for c in sentence.claims]
        due |= {c.research or c.run for c in sentence.claims if c.wanted and _is_due(c, runs)}
        causes = [claim.why for claim in own if claim.why]
        marks = [claim.mark for claim in own]
        if sentence.read != "done":
            is_waiting = is_running and sentence.read == "due"
            marks.append("waiting" if is_waiting else "unchecked")
            causes += [] if is_waiting else [sentence.why or "It has not been read."]
        claims += own
        span: dict[str, Any] = {"start": sentence.start, "end": sentence.end}
        mark = min(marks, key=MARKS.index, default="no claim")
        sentences.append(CheckedSentence(**span, mark=mark, replacement=sentence.replacement))
        unchecked += [Unchecked(**span, why=why) for why in causes[:1]]
    unread = sum(sentence.read in ("due", "failed") for sentence in draft.sentences)
    status: Status = (
        "stopped" if unread or (due and check.votes) else "listed" if due else "finished"
    )
    status = "running" if is_running else status
    distinct = {c.run: shown for c, shown in zip(draft.claims, claims, strict=True) if c.wanted}
    counts = Counter(claim.mark for claim in distinct.values())
    open_to_research = sum(map(wants_research, distinct.values())) if check.searchers else 0
    return CheckResult(
        **check.model_dump(include={"id", "created_at", "title", "problem", "sources", "warning"}),
        status=status,
        text=draft.text,
        corrected=_corrected(draft),
        cost_usd=round(group.spent_usd, 8),
        budget_usd=check.council.budget_usd,
        outcome=_outcome(counts, draft.sentences, status),
        counts={mark: counts[mark] for mark in MARKS if counts[mark]},
        claims=claims,
        sentences=sentences,
        unchecked=unchecked,
        to_vote=offer(check, len(due) + unread * check.votes)
        if status in ("listed", "stopped")
        else None,
        to_research=offer(check, open_to_research, research=True)
        if open_to_research and not is_running
        else None,
    )


def wants_research(claim: CheckedClaim) -> bool:
    return claim.mark in ("wrong", "disputed") and not claim.researched


def offer(check: Check, claims: int, *, research: bool = False) -> Offer:
    each = check.research_usd if research else check.vote_usd
    cost = None if each is None else each * claims
    words = "of unknown price" if cost is None else dollars(cost) if cost else "free"
    if cost:
        words = f"{'up to' if check.council.thrift and not research else 'about'} {words}"
    if check.unpriced and cost is not None:
        words += ", plus seats of unknown price"
    return Offer(claims=claims, cost_usd=cost, sentence=words)


def _is_due(claim: Claim, runs: dict[str, Any]) -> bool:
    """One whose seats failed can be asked again. One on which they abstained is over."""
    run = runs.get(claim.research or claim.run)
    if run is None or run.status != "finished":
        return True
    return run.verdict == NO_QUORUM and bool(_outline(run.outline).failure)


def _claim(
    check: Check, draft: Draft, place: int, claim: Claim, runs: dict[str, Any], *, is_pending: bool
) -> CheckedClaim:
    sentence = draft.sentences[place]
    found = CheckedClaim(
        claim=claim.text,
        sentence=place,
        start=sentence.start,
        end=sentence.end,
        wanted=claim.wanted,
        mark="unchecked",
    )
    if not claim.wanted:
        found.why = "You left its claim out."
        return found
    second = runs.get(claim.research or "")
    found.researched = bool(second and second.verdict in _OF_A_VERDICT)
    run = second if found.researched else runs.get(claim.run)
    outline = _outline(run and run.outline)
    found.run, found.verdict = (run.id, run.verdict) if run else (None, None)
    if run and run.verdict in _OF_A_VERDICT:
        found.mark = "disputed" if run.split else _OF_A_VERDICT[run.verdict]
        found.answer, found.sources = run.answer, outline.sources
        found.because, found.against = outline.because, outline.against
        found.silent = bool(check.sources and run.outline) and not any(
            s.passage for s in outline.sources
        )
        if found.mark in DOUBTFUL and outline.correction:
            alone = len(sentence.claims) == 1  # otherwise it adds to the other claims' corrections
            words = (not alone and sentence.replacement) or draft.words(sentence)
            found.correction = outline.correction
            found.suggestion = mended(words, claim.text, outline.correction, alone=alone)
    elif is_pending and not (run and run.status == "finished"):
        found.mark = "waiting"
    else:
        found.why = " ".join(filter(None, [found.verdict and outline.sentence, outline.failure]))
        found.why = found.why or "Its vote has not been held."
    return found


@lru_cache(maxsize=4096)
def _outline(stored: str | None) -> Outline:
    return Outline.model_validate_json(stored or "{}")


def _corrected(draft: Draft) -> str | None:
    parts, done = [], 0
    for sentence in draft.sentences:
        if sentence.replacement is not None:
            parts += [draft.text[done : sentence.start], sentence.replacement]
            done = sentence.end
    return "".join([*parts, draft.text[done:]]) if parts else None


def _outcome(counts: Counter[Mark], sentences: list[Sentence], status: Status) -> str:
    total = counted(counts.total(), "claim")
    unread = sum(sentence.read != "done" for sentence in sentences)
    rest = (
        f"{counted(unread, 'sentence')} {'still to read' if status == 'running' else 'not read'}."
    )
    if status == "listed":
        found = f"{total} to vote on."
    elif counts:
        parts = [
            f"{counts[m]:,} {_IN_WORDS.get(m, (m, m))[counts[m] > 1]}" for m in MARKS if counts[m]
        ]
        found = f"{total}: {listed(parts)}."
    elif any(sentence.claims for sentence in sentences):
        found = "Every claim was left out."
    else:
        found = "" if unread else "It makes no claim that could be checked."
    return f"{found} {rest}".strip() if unread else found
