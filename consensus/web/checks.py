"""The API for checks."""

from pathlib import Path

from flask import Response, current_app

from consensus.base.fields import Budget
from consensus.base.schema import Data, Schema
from consensus.base.text import slug
from consensus.checks import control, exports
from consensus.checks.check import Checks
from consensus.checks.control import SentenceChanges
from consensus.checks.listing import ListedCheck, listed_checks
from consensus.checks.planning import CheckRequest, planned
from consensus.checks.result import CheckResult, Offer, offer, result_of
from consensus.web.exchange import Api, Named, attachment, engine, report_response

api = Api("checks", __name__, url_prefix="/api")


class Words(Data):
    q: str = ""


class AllChecks(Data):
    checks: list[ListedCheck]


class CheckPlan(Data):
    sentences: int
    taken_over: int  # of those, from an earlier check
    seats: int
    reading_usd: float
    votes: Offer  # if each new sentence makes one claim
    budget_usd: float
    warning: str | None


class GoOn(Schema):
    budget_usd: Budget | None = None  # for the whole check


@api.call("POST /checks/estimate")
def estimate(body: CheckRequest) -> CheckPlan:
    """What a check should cost. Calls nothing."""
    check, draft, _ = planned(Checks(engine()), body)
    new = sum(sentence.read != "done" for sentence in draft.sentences)
    unvoted = {c.run for c in draft.claims if c.wanted and c.run.startswith(check.id)}
    return CheckPlan(
        sentences=len(draft.sentences),
        taken_over=len(draft.sentences) - new,
        seats=len(check.council.seats or ()),
        reading_usd=check.reading_usd,
        votes=offer(check, new + len(unvoted)),
        budget_usd=check.council.budget_usd,
        warning=check.warning,
    )


@api.call("POST /checks", 202)
def begin(body: CheckRequest) -> Named:
    """Check a draft. With `review`, it stops once the claims are listed."""
    return Named(id=control.begin(Checks(engine()), body))


@api.call("GET /checks")
def all_checks(query: Words) -> AllChecks:
    """Each check, newest first."""
    return AllChecks(checks=listed_checks(Checks(engine()), query.q))


@api.call("GET /checks/<check_id>")
def result(check_id: str) -> CheckResult:
    """The draft and its claims so far, which is also the JSON export."""
    checks = Checks(engine())
    return result_of(checks, checks.stored.get(check_id))


@api.call("PATCH /checks/<check_id>")
def change(check_id: str, body: SentenceChanges) -> CheckResult:
    """Set one sentence's claims, or accept a correction of it."""
    control.change(Checks(engine()), check_id, body)
    return result(check_id)


@api.call("POST /checks/<check_id>/start", 202)
def start(check_id: str, body: GoOn) -> CheckResult:
    """Vote on the listed claims, or ask again what did not finish."""
    control.start(Checks(engine()), check_id, body.budget_usd)
    return result(check_id)


@api.call("POST /checks/<check_id>/stop")
def stop(check_id: str) -> CheckResult:
    """Stop now."""
    control.stop(Checks(engine()), check_id)
    return result(check_id)


@api.call("POST /checks/<check_id>/research", 202)
def research(check_id: str, body: GoOn) -> CheckResult:
    """Ask again, with web search, the claims that are wrong or disputed."""
    control.research(Checks(engine()), check_id, body.budget_usd)
    return result(check_id)


@api.call("POST /checks/<check_id>/again", 202)
def again(check_id: str) -> Named:
    """List the claims of the corrected text, for the same seats and sources, as a new check."""
    checks, found = Checks(engine()), result(check_id)
    request = CheckRequest(
        **dict(checks.stored.get(check_id).council),
        text=found.corrected or found.text,
        documents=checks.sources.get(check_id).documents,
        review=True,
    )
    return Named(id=control.begin(checks, request))


@api.call("GET /checks/<check_id>/csv", 200, "text/csv")
def as_csv(check_id: str) -> Response:
    """A row for each claim, and for each sentence that has none."""
    found = result(check_id)
    return attachment(exports.as_csv(found), "text/csv", f"{slug(found.title) or 'check'}.csv")


@api.call("GET /checks/<check_id>/html", 200, "text/html")
def as_html(check_id: str) -> Response:
    """The marked draft, as one file that needs no server."""
    return report_response(
        exports.as_report(engine(), result(check_id), Path(current_app.root_path))
    )


@api.call("DELETE /checks/<check_id>")
def delete(check_id: str) -> Named:
    """Stop a check, and delete it with its votes for good."""
    control.stop(checks := Checks(engine()), check_id)
    checks.delete(check_id)
    return Named(id=check_id)
