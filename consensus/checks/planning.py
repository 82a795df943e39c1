"""From a request to a check that has not begun. Whatever can be refused is refused here."""

import time
from collections.abc import Iterator

from pydantic import Field

from consensus.base.refusal import MOST_DOCUMENTS, MOST_PICTURES, Refusal
from consensus.checks import reuse
from consensus.checks.check import (
    Check,
    Checks,
    Draft,
    Sentence,
    digest,
    researching,
    to_read,
    to_vote,
)
from consensus.engine import Engine, new_id
from consensus.forms import CLAIM
from consensus.groups.keeper import Material
from consensus.reading.sentences import sentences_in
from consensus.requests.schema import Ask, Council, Document, Image, Seat, options_of
from consensus.runs.brief import Brief, sitting_out
from consensus.seating.draft import set_in
from consensus.seating.forms import readers_among
from consensus.seating.line_up import as_seated
from consensus.seating.material import stored

MOST_CHARACTERS, MOST_SENTENCES = 300_000, 5000
_A_STRETCH = (6, 1200)  # sentences and characters. Short ones are read side by side, and so sooner
_TITLE_LENGTH = 120
_A_CLAIM = "x" * 150  # to price one by
_CHANGE_NO_VERDICT = {"budget_usd", "timeout_s", "idle_timeout_s", "max_tokens"}


class CheckRequest(Council):
    """The body of `POST /api/checks`. `documents` and `images` are the draft's sources."""

    text: str
    council: str | None = None
    documents: list[Document] = Field(default=[], max_length=MOST_DOCUMENTS)
    images: list[Image] = Field(default=[], max_length=MOST_PICTURES)
    review: bool = False  # it stops once the claims are listed, until it is started again
    fresh: bool = False  # nothing is taken over from an earlier check


def planned(checks: Checks, request: CheckRequest) -> tuple[Check, Draft, Material]:
    """Calls nothing, and stores nothing."""
    engine, draft = checks.engine, _split(request.text)
    given = stored(request.documents, request.images)
    sources = Material(documents=[Document(**document.model_dump()) for document in given])
    brief = _brief(engine, request, sources)
    sitting, settings = brief.council, engine.settings()
    council = Council(**options_of(sitting), seats=[*map(Seat.of, sitting.seats)])
    searching = as_seated(council.seats or [], settings, Council(research=True))
    searchers = [Seat.of(seat) for seat in searching if seat.searches and not sitting.research]
    research = searchers and to_vote(researching(council, searchers), _A_CLAIM, sources)
    title = " ".join(draft.words(draft.sentences[0]).split())
    check = Check(
        id=new_id(),
        created_at=time.time(),
        council=council,
        title=title if len(title) <= _TITLE_LENGTH else f"{title[:_TITLE_LENGTH]}…",
        setting=digest(council.model_dump(exclude=_CHANGE_NO_VERDICT), sources.model_dump()),
        text_digest=digest(request.text),
        sources=[document.name for document in given],
        warning=_caution(brief),
        readers=[Seat(model=seat.model) for seat in readers_among(sitting.seats, settings)],
        searchers=searchers,
        votes=not request.review,
        local=all(settings.endpoints[s.route].runs_locally(s.model_id) for s in sitting.seats),
        reading_usd=0,
        vote_usd=brief.estimate and brief.estimate.cost_usd,
        research_usd=_price(engine, research) if research else None,
        unpriced=bool(brief.estimate and brief.estimate.unpriced),
    )
    if not request.fresh:
        reuse.take_over(checks, check, draft)
    draft.stretches = list(_stretches(draft))
    if draft.stretches:
        middle = to_read(check, draft.stretch(len(draft.stretches) // 2))
        check.reading_usd = len(draft.stretches) * (_price(engine, middle) or 0)
    return check, draft, sources


def _split(text: str) -> Draft:
    if len(text) > MOST_CHARACTERS:
        limit = f"{MOST_CHARACTERS:,}, or about 50,000 words"
        raise Refusal(
            f"The draft has {len(text):,} characters, and the limit is {limit}. Check it in parts.",
            413,
        )
    if not (spans := sentences_in(text)):
        raise Refusal("The draft is empty. Paste or attach the text to check.")
    if len(spans) > MOST_SENTENCES:
        size = f"{len(spans):,} sentences, and the limit is {MOST_SENTENCES:,}"
        raise Refusal(f"The draft has {size}. Check it in parts.", 413)
    return Draft(text=text, sentences=[Sentence(start=a, end=b) for a, b in spans], stretches=[])


def _brief(engine: Engine, request: CheckRequest, sources: Material) -> Brief:
    """Of a vote on one of its claims. Thrift is on, unless the request says not."""
    ask = Ask(**set_in(request), council=request.council, documents=sources.documents)
    ask.question, ask.corrections = _A_CLAIM, True
    if "thrift" not in request.model_fields_set:
        ask.thrift = True
    draft = engine.draft(ask)
    if draft.refusal and draft.refusal.code != "budget":
        raise draft.refusal
    if draft.brief.council.auto:
        ask.form = CLAIM
        draft = engine.draft(ask)
    if draft.brief.council.form != CLAIM:
        raise Refusal("A check holds votes on claims. Choose a council that votes yes or no.")
    return draft.brief


def _caution(brief: Brief) -> str | None:
    return " ".join(filter(None, [sitting_out(brief.unseated), brief.council.warning])) or None


def _price(engine: Engine, ask: Ask) -> float | None:
    estimate = engine.draft(ask).brief.estimate
    return estimate.cost_usd if estimate else None


def _stretches(draft: Draft) -> Iterator[tuple[int, int]]:
    most_sentences, most_characters = _A_STRETCH
    first = 0
    for index, sentence in enumerate(draft.sentences):
        size = sentence.end - draft.sentences[first].start
        if sentence.read == "done" or index - first >= most_sentences or size > most_characters:
            if index > first:
                yield first, index
            first = index + (sentence.read == "done")
            if first == len(draft.sentences):
                return
    yield first, len(draft.sentences)
