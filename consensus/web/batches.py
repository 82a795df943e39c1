"""The API for batches."""

from flask import Response
from pydantic import PositiveInt

from consensus.base.fields import Budget
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.base.schema import Data, Schema
from consensus.base.text import slug
from consensus.batches import results, review, runner
from consensus.batches.batch import Batches
from consensus.batches.jury import jury_of
from consensus.batches.progress import Progress, progress_of
from consensus.batches.quality import Quality, quality_of
from consensus.batches.review import Paging, Review, TableRows
from consensus.groups.runner import ALREADY_STARTED
from consensus.modes.vote.schema import FormName
from consensus.requests.schema import Ask
from consensus.uploads.asking import Asking, first_look, read_table
from consensus.uploads.headings import as_text
from consensus.web.exchange import Api, Named, Upload, attachment, engine

api = Api("batches", __name__, url_prefix="/api")
_MEDIA = {
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_FIRST_ROWS, _LONGEST_SHOWN = 5, 200


class Choices(Asking):
    """In the address, or as fields beside the file. A list's field is repeated."""

    council: str | None = None
    form: FormName | None = None
    options: list[str] = []
    unit: str | None = None
    thrift: bool | None = None
    flex: bool | None = None
    sure: float | None = None
    preview: bool = False  # nothing is stored


class Start(Schema):
    budget_usd: Budget | None = None
    rows: PositiveInt | None = None  # only so many, at random, as a trial


class Format(Data):
    format: results.Format = "csv"


class Columns(Data):
    columns: list[str]
    question: str | None  # the one that is headed as such
    rows: int
    first_rows: list[list[str]]


class AllBatches(Data):
    batches: list[Progress]


@api.call("GET /batches")
def all_batches() -> AllBatches:
    """Each batch, newest first."""
    batches = Batches(engine())
    newest_first = sorted(batches.stored.all(), key=lambda batch: -batch.created_at)
    return AllBatches(batches=[progress_of(batches, batch) for batch in newest_first])


@api.call("POST /batches/columns")
def columns(file: Upload) -> Columns:
    """A file's columns and first rows. Stores nothing."""
    sheet = first_look(file.name, file.data)
    return Columns(
        columns=[name or str(place) for place, name in enumerate(sheet.columns, 1)],
        question=sheet.columns[sheet.chosen["question"]] if sheet.chosen else None,
        rows=len(sheet.rows),
        first_rows=[
            [as_text(cell)[:_LONGEST_SHOWN] for cell in row] for row in sheet.rows[:_FIRST_ROWS]
        ],
    )


@api.call("POST /batches", 201)
def prepare(file: Upload, query: Choices) -> Progress:
    """Read a table, and give the columns used, the first prompts and the price. Calls nothing."""
    with refusing_invalid("The request"):
        ask = Ask(**query.model_dump(include=set(Ask.model_fields), exclude_defaults=True))
    batches, sheet = Batches(engine()), read_table(file.name, file.data, query)
    return progress_of(
        batches, batches.prepare(sheet, ask, sure=query.sure, keep=not query.preview)
    )


@api.call("GET /batches/<batch_id>")
def progress(batch_id: str) -> Progress:
    """How far a batch has got."""
    batches = Batches(engine())
    return progress_of(batches, batches.stored.get(batch_id))


@api.call("POST /batches/<batch_id>/start", 202)
def start(batch_id: str, body: Start) -> Progress:
    """Start or resume it. The budget is for the whole batch. Sent twice, it starts once."""
    try:
        runner.start(Batches(engine()), batch_id, body.budget_usd, body.rows)
    except Refusal as refusal:
        if refusal.code != ALREADY_STARTED:
            raise
    return progress(batch_id)


@api.call("POST /batches/<batch_id>/pause")
def pause(batch_id: str) -> Progress:
    """Start no more rows."""
    Batches(engine()).pause(batch_id)
    return progress(batch_id)


@api.call("GET /batches/<batch_id>/rows")
def rows(batch_id: str, query: Paging) -> TableRows:
    """Its rows, or those that await a person."""
    batches = Batches(engine())
    return review.rows_of(batches, batches.stored.get(batch_id), query)


@api.call("PUT /batches/<batch_id>/rows/<int:row>")
def settle(batch_id: str, row: int, body: Review) -> Named:
    """Give a person's answer to a row. It is kept apart from the jury's."""
    batches = Batches(engine())
    review.settle(batches, batches.stored.get(batch_id), row, body)
    return Named(id=batch_id)


@api.call("GET /batches/<batch_id>/quality")
def quality(batch_id: str) -> Quality:
    """Agreement, win rates, each seat against the jury, and accuracy where it can be known."""
    batches = Batches(engine())
    return quality_of(jury_of(batches, batches.stored.get(batch_id)))


@api.call("GET /batches/<batch_id>/results", 200, *_MEDIA.values())
def download(batch_id: str, query: Format) -> Response:
    """Your columns, with the verdict and each seat's vote."""
    batches = Batches(engine())
    batch = batches.stored.get(batch_id)
    name = f"{slug(batch.name.rpartition('.')[0]) or 'batch'}.results.{query.format}"
    return attachment(results.written(batches, batch, query.format), _MEDIA[query.format], name)


@api.call("DELETE /batches/<batch_id>")
def delete(batch_id: str) -> Named:
    """Delete a batch, with its runs and their outcomes."""
    Batches(engine()).delete(batch_id)
    return Named(id=batch_id)
