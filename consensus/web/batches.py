"""The API for batches."""

from typing import Literal

from flask import Response

from consensus.base.fields import Budget
from consensus.base.refusal import Refusal
from consensus.base.schema import Data, Schema
from consensus.base.text import slug
from consensus.batches import results, runner
from consensus.batches.batch import Batches
from consensus.batches.progress import Progress, progress_of
from consensus.groups.runner import ALREADY_STARTED
from consensus.requests.schema import Ask
from consensus.uploads.sheets import read_sheet
from consensus.web.exchange import Api, Named, Upload, attachment, engine

api = Api("batches", __name__, url_prefix="/api")
_MEDIA = {"csv": "text/csv", "jsonl": "application/jsonl"}


class Choices(Data):
    council: str | None = None
    thrift: bool | None = None
    column: str | None = None  # the heading or number of the column to ask


class Start(Schema):
    budget_usd: Budget | None = None


class Format(Data):
    format: Literal["csv", "jsonl"] = "csv"


class AllBatches(Data):
    batches: list[Progress]


@api.call("GET /batches")
def all_batches() -> AllBatches:
    """Each batch, newest first."""
    batches = Batches(engine())
    newest_first = sorted(batches.stored.all(), key=lambda batch: -batch.created_at)
    return AllBatches(batches=[progress_of(batches, batch) for batch in newest_first])


@api.call("POST /batches", 201)
def prepare(file: Upload, query: Choices) -> Progress:
    """Read a file of questions, and give the columns used and the estimate. Calls nothing."""
    ask = Ask(**query.model_dump(exclude={"column"}, exclude_none=True))
    sheet = read_sheet(file.name, file.data, query.column)
    return progress(Batches(engine()).prepare(sheet, ask).id)


@api.call("GET /batches/<batch_id>")
def progress(batch_id: str) -> Progress:
    """How far a batch has got."""
    batches = Batches(engine())
    return progress_of(batches, batches.stored.get(batch_id))


@api.call("POST /batches/<batch_id>/start", 202)
def start(batch_id: str, body: Start) -> Progress:
    """Start or resume it. The budget is for the whole batch. Sent twice, it starts once."""
    try:
        runner.start(Batches(engine()), batch_id, body.budget_usd)
    except Refusal as refusal:
        if refusal.code != ALREADY_STARTED:
            raise
    return progress(batch_id)


@api.call("POST /batches/<batch_id>/pause")
def pause(batch_id: str) -> Progress:
    """Start no more rows."""
    Batches(engine()).pause(batch_id)
    return progress(batch_id)


@api.call("GET /batches/<batch_id>/results", 200, *_MEDIA.values())
def download(batch_id: str, query: Format) -> Response:
    """Your columns, with the verdict and each seat's vote."""
    batches = Batches(engine())
    batch = batches.stored.get(batch_id)
    write = results.as_csv if query.format == "csv" else results.as_json_lines
    name = f"{slug(batch.name.rpartition('.')[0]) or 'batch'}.results.{query.format}"
    return attachment(write(batches, batch), _MEDIA[query.format], name)


@api.call("DELETE /batches/<batch_id>")
def delete(batch_id: str) -> Named:
    """Delete a batch, with its runs and their outcomes."""
    Batches(engine()).delete(batch_id)
    return Named(id=batch_id)
