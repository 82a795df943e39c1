"""What a user does to a check: begins it, edits its claims, starts, stops, and accepts changes."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Annotated

from pydantic import Field, NonNegativeInt

from consensus.base.refusal import Refusal
from consensus.base.schema import Schema
from consensus.checks import reuse
from consensus.checks.check import Check, Checks, Draft, Sentence, claim_in
from consensus.checks.planning import MOST_CHARACTERS, CheckRequest, planned
from consensus.checks.result import CheckResult, result_of, wants_research
from consensus.checks.sweep import CheckSweep
from consensus.groups.runner import ALREADY_STARTED, Runner
from consensus.reading.found_claims import LONGEST_CLAIM

_POLL_S = 0.05


class Worded(Schema):
    claim: str = Field(max_length=LONGEST_CLAIM)
    wanted: bool = True


class SentenceChanges(Schema):
    """Only what is given changes. A `replacement` of null takes an accepted correction back."""

    sentence: NonNegativeInt
    claims: Annotated[list[Worded], Field(max_length=50)] | None = None
    replacement: Annotated[str, Field(max_length=MOST_CHARACTERS)] | None = None


def runner_of(checks: Checks) -> Runner:
    return Runner(checks, CheckSweep)


def begin(checks: Checks, request: CheckRequest) -> str:
    """The same text for the same seats is the same check, which goes on where it was."""
    check, draft, sources = planned(checks, request)
    budget_usd = check.council.budget_usd
    with checks.engine.executor.lock(check.text_digest):
        alike = () if request.fresh else reuse.recent(checks, check)
        if same := next((other for other in alike if other.text_digest == check.text_digest), None):
            check = same
        else:
            checks.drafts.add(check.id, draft)
            checks.sources.add(check.id, sources)
            checks.stored.add(check.id, check)
        is_given = "budget_usd" in request.model_fields_set
        if not (same and request.review and same.votes):  # that would pay for what it has not shown
            start(checks, check.id, budget_usd if is_given else None, votes=not request.review)
    return check.id


def start(checks: Checks, check_id: str, budget_usd: float | None, *, votes: bool = True) -> None:
    """Sent twice, it starts once. The budget is for the whole check."""
    runner = runner_of(checks)

    def readied(check: Check) -> Check:
        if checks.is_running(check):
            same_budget = budget_usd in (None, check.council.budget_usd)
            raise runner.already_going(is_a_repeat=same_budget and (check.votes or not votes))
        if budget_usd is not None:
            check.council.budget_usd = budget_usd
        return check.model_copy(update={"votes": votes, "problem": None, "outcome": ""})

    try:
        runner.start(check_id, readied)
    except Refusal as refusal:
        if refusal.code != ALREADY_STARTED:
            raise


def stop(checks: Checks, check_id: str) -> None:
    """Stops now, and keeps what has come."""
    checks.pause(check_id)

    def cancel(run_id: str) -> None:
        with suppress(Refusal):
            checks.engine.cancel(run_id)

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(cancel, checks.group(checks.stored.get(check_id)).under_way()))


def research(checks: Checks, check_id: str, budget_usd: float | None) -> None:
    """Asks again, with web search, just the claims that are wrong or disputed."""
    check = checks.at_rest(check_id)
    result = result_of(checks, check)
    if not result.to_research:
        why = (
            "No claim is left that is wrong or disputed"
            if check.searchers
            else "No seat can search"
        )
        raise Refusal(f"{why}, so there is nothing to research.", 409)
    doubted = {claim.run for claim in result.claims if wants_research(claim)}

    def mark(draft: Draft) -> None:
        for claim in (claim for claim in draft.claims if claim.run in doubted):
            claim.research = f"{check.id}-{claim.run.partition('-')[2]}-web"

    checks.edit(check.id, mark)
    start(checks, check.id, budget_usd)


def change(checks: Checks, check_id: str, changes: SentenceChanges) -> None:
    check = checks.stored.get(check_id) if changes.claims is None else checks.at_rest(check_id)

    def changed(draft: Draft) -> None:
        if changes.sentence >= len(draft.sentences):
            raise Refusal("This draft has no such sentence.", 404)
        sentence: Sentence = draft.sentences[changes.sentence]
        if "replacement" in changes.model_fields_set:
            sentence.replacement = changes.replacement
        if changes.claims is not None:
            claims = [claim_in(check, draft, each.claim) for each in changes.claims]
            for claim, given in zip(claims, changes.claims, strict=True):
                claim.wanted = given.wanted
            sentence.claims, sentence.read, sentence.why = claims, "done", None

    checks.edit(check.id, changed)


def wait(checks: Checks, check_id: str) -> CheckResult:
    while checks.is_running(check := checks.stored.get(check_id)):
        time.sleep(_POLL_S)
    for run_id in checks.group(check).under_way():
        checks.engine.wait(run_id)
    return result_of(checks, checks.stored.get(check_id))
