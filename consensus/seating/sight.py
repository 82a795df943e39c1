"""Who can't sit for a question with pictures. No seat answers on material that it was not given."""

from collections.abc import Sequence

from consensus.base.refusal import Refusal
from consensus.base.text import listed
from consensus.calls.availability import obstacle
from consensus.config.settings import Settings
from consensus.requests.schema import Council
from consensus.runs.brief import Brief, Seated, Unseated
from consensus.seating.sitting import sitting_of
from llm_providers import wire

_TEXT_ALONE = "No seat here can see, so only its text is sent."


def why_unable(seat: Seated, pictures: int, settings: Settings) -> str | None:
    if not pictures or obstacle(seat.model, settings):  # then it fails, and says why
        return None
    most = wire.most_pictures(settings.endpoints[seat.route], seat.model_id)
    if pictures <= most:
        return None
    return f"takes at most {most} pictures" if most else "can't see pictures"


def seat_those_who_see(
    brief: Brief, council: Council, could_sit: Sequence[Seated], settings: Settings
) -> None:
    """A document with text of its own can do without its pictures, if nobody could see them."""
    shown, everyone = len(brief.pictures), brief.council.everyone
    unable = {
        seat.model: why
        for seat in {seat.model: seat for seat in [*could_sit, *everyone]}.values()
        if (why := why_unable(seat, shown, settings))
    }
    if not unable:
        return
    seeing = council.model_copy()
    seeing.without = [*council.without, *(seat.id for seat in could_sit if seat.model in unable)]
    if brief.council.chair and brief.council.chair.model in unable:
        seeing.chair = None
    sitting = sitting_of(could_sit, seeing, settings)
    out = dict.fromkeys(seat.model for seat in everyone if seat.model in unable)
    if sitting.seats:
        council.without, council.chair = seeing.without, seeing.chair
        brief.council, brief.unseated = sitting, [Unseated(model=m, why=unable[m]) for m in out]
    elif all(document.text for document in brief.documents):
        brief.documents = [
            d.model_copy(update={"images": [], "notes": [*d.notes, _TEXT_ALONE]}) if d.images else d
            for d in brief.documents
        ]
    elif out:
        causes = listed([f"{model} {unable[model]}" for model in out])
        raise Refusal(
            f"No seat can be asked: {causes}. Seat a model that sees, or attach text instead.",
            code="no_sight",
        )
