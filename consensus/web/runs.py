"""The API for runs."""

from pathlib import Path
from typing import Any

from flask import Response, current_app
from pydantic import Field

from consensus import report
from consensus.base.fields import Kind
from consensus.base.schema import Data, Schema
from consensus.batches.batch import series_of
from consensus.engine import threads
from consensus.engine.actions import Again, Argue, CheckWording, Ground, Pick, Recount, Resume
from consensus.engine.prices import Prices
from consensus.engine.threads import Transcript
from consensus.records.markdown import to_markdown
from consensus.records.record import Earned, Record
from consensus.report import sending
from consensus.requests.schema import Ask
from consensus.runs.marks import MarkChanges, Marks
from consensus.store.listing import Holder, Listed
from consensus.web.exchange import Api, Named, engine, report_response, request_key
from consensus.web.preview import Preview, preview

api = Api("runs", __name__, url_prefix="/api")
_LONGEST_PAGE = 200


class Health(Data):
    status: str = "ok"


class Search(Data):
    q: str = ""
    limit: int = Field(default=50, ge=0)
    offset: int = Field(default=0, ge=0, lt=10**9)
    follows: str | None = None
    batch: str | None = None
    threads: bool = False  # lists a conversation once


class LeftOut(Data):
    without: str = ""  # the providers that asking again would leave out, parted by commas


class History(Data):
    runs: list[Listed]


class Thread(Data):
    runs: list[str]


class Copies(Data):
    runs: list[Holder]


class Deleted(Named):
    still_held_by: list[Holder]


class Hindsight(Data):
    marks: Marks
    kind: Kind
    earned: Earned | None


class Recipient(Schema):
    to: str


@api.call("GET /health")
def health() -> Health:
    """Whether the server answers."""
    return Health()


@api.call("POST /estimate")
def estimate(body: Ask) -> Preview:
    """Who would sit, and what it should cost. Calls nothing."""
    return preview(engine().draft(body), engine().settings())


@api.call("POST /runs", 202)
def start(body: Ask) -> Named:
    """Start a run."""
    return Named(id=engine().start_once(body, request_key()))


@api.call("GET /runs")
def history(query: Search) -> History:
    """Runs, newest first, 200 at most."""
    paging = {"limit": min(query.limit, _LONGEST_PAGE), "offset": query.offset}
    paging["threads"] = query.threads
    series = query.batch and series_of(query.batch)
    return History(runs=engine().history(query.q, follows=query.follows, series=series, **paging))


@api.call("POST /runs/import", 201)
def import_run(body: Any) -> Named:
    """Store a record under a new id."""
    return Named(id=engine().import_record(body))


@api.call("GET /runs/<run_id>")
def record(run_id: str) -> Record:
    """The record, which is also the JSON export."""
    return engine().record(run_id)


@api.call("GET /runs/<run_id>/markdown", 200, "text/markdown")
def markdown(run_id: str) -> Response:
    """The run as Markdown."""
    return Response(to_markdown(engine().record(run_id)), mimetype="text/markdown")


@api.call("POST /runs/<run_id>/markdown", 200, "text/markdown")
def recounted_markdown(run_id: str, body: Recount) -> Response:
    """The run as Markdown, counted under other weights."""
    recounted = recount(run_id, body)
    recounted.marks = engine().store.marks(run_id)
    return Response(to_markdown(recounted), mimetype="text/markdown")


@api.call("GET /runs/<run_id>/html", 200, "text/html")
def html(run_id: str) -> Response:
    """The run, and the conversation that led to it, as one file that needs no server."""
    return report_response(report.of_run(engine(), run_id, Path(current_app.root_path)))


@api.call("POST /runs/<run_id>/send")
def send(run_id: str, body: Recipient) -> Named:
    """Send its report by email, to a chat or to a webhook."""
    page = report.of_run(engine(), run_id, Path(current_app.root_path))
    sending.send_run(engine().settings(), body.to.strip(), engine().record(run_id), page.html)
    return Named(id=run_id)


@api.call("GET /runs/<run_id>/thread")
def thread(run_id: str) -> Thread:
    """The runs of its conversation, oldest first."""
    return Thread(runs=threads.line_through(engine(), run_id))


@api.call("GET /runs/<run_id>/transcript")
def transcript(run_id: str) -> Transcript:
    """Each turn of its conversation in brief, and what they have cost."""
    return threads.transcript(engine(), run_id)


@api.call("DELETE /runs/<run_id>/thread")
def delete_thread(run_id: str) -> Deleted:
    """Delete every run of its conversation for good."""
    engine().store.summary(run_id)
    doomed = [run.id for run in engine().listing.conversation(run_id)]
    holders = [held for held in engine().listing.holders(doomed[0]) if held.id not in doomed]
    for each in reversed(doomed):
        engine().delete(each)
    return Deleted(id=run_id, still_held_by=holders)


@api.call("GET /runs/<run_id>/prices")
def prices(run_id: str, query: LeftOut) -> Prices:
    """What each paid action that the run offers should cost. Calls nothing."""
    return engine().prices(run_id, query.without.split(","))


@api.call("GET /runs/<run_id>/copies")
def copies(run_id: str) -> Copies:
    """The other runs that hold its question or documents, which outlive its deletion."""
    return Copies(runs=engine().listing.holders(run_id))


@api.call("DELETE /runs/<run_id>")
def delete(run_id: str) -> Deleted:
    """Stop a run, and delete it for good."""
    holders = engine().listing.holders(run_id)
    engine().delete(run_id)
    return Deleted(id=run_id, still_held_by=holders)


@api.call("POST /runs/<run_id>/cancel")
def cancel(run_id: str) -> Named:
    """Stop now."""
    engine().cancel(run_id)
    return Named(id=run_id)


@api.call("POST /runs/<run_id>/again", 202)
def again(run_id: str, body: Again) -> Named:
    """Start a new run of the same question and models, in another mode, form or effort."""
    return Named(id=engine().start_again(run_id, body, request_key()))


@api.call("POST /runs/<run_id>/recount")
def recount(run_id: str, body: Recount) -> Record:
    """The same ballots under other weights. Calls nothing, and stores nothing."""
    return body(engine().state(run_id))


@api.call("GET /runs/<run_id>/marks")
def marks(run_id: str) -> Hindsight:
    """What you have said of a run, and its earned probability."""
    found = engine().record(run_id)
    return Hindsight(marks=found.marks, kind=found.marks.kind or found.kind, earned=found.earned)


@api.call("PATCH /runs/<run_id>/marks")
def mark(run_id: str, body: MarkChanges) -> Hindsight:
    """Set how it turned out, its kind or its tag. null takes one back."""
    engine().mark(run_id, body)
    return marks(run_id)


def _offer(action: str, schema: type) -> None:
    def go_on(run_id: str, body: Any) -> Named:
        engine().resume(run_id, body, request_key())
        return Named(id=run_id)

    go_on.__name__, go_on.__doc__, go_on.__annotations__["body"] = action, schema.__doc__, schema
    api.call(f"POST /runs/<run_id>/{action}", 202)(go_on)


_offer("resume", Resume)
_offer("argue", Argue)
_offer("wording", CheckWording)
_offer("ground", Ground)
_offer("pick", Pick)
