"""The ids here are those that released versions stored. If one changes, its batch pays again."""

import pytest

from consensus.batches import identity
from consensus.batches.batch import Batches
from consensus.requests.schema import Ask, Council, Seat
from consensus.uploads.sheets import read_sheet
from tests.support import GROK, HAIKU

QUESTIONS = ["Is the Pacific the largest ocean?", "Zürich is a capital."]
CHOSEN = {
    "seats": [{"model": HAIKU, "title": "Doubter", "role": "Doubt it."}, GROK],
    "weights": {"xai": 2},
    "thrift": True,
    "rounds": 2,
    "temperature": 0,
    "max_tokens": 900,
}


def prepared(engine, **request):
    sheet = read_sheet("q.txt", "\n".join(QUESTIONS).encode())
    return Batches(engine).prepare(sheet, Ask(**request), keep=False)


@pytest.mark.parametrize("limits", [{}, {"budget_usd": 7, "timeout_s": 5}])
def test_a_batch_keeps_the_id_that_it_was_stored_under(engine, limits):
    assert prepared(engine, **limits).asked == "6a9b427c1979"
    assert prepared(engine, seats=[HAIKU], **limits).id == "f03116476d52"
    assert prepared(engine, **CHOSEN, **limits).id == "7be47d6eff4d"


class LaterSeat(Seat):
    voice: str = "plain"


class LaterCouncil(Council):
    seats: list[LaterSeat] | None = None
    budget_usd: float = 5
    depth: int = 1


class LaterAsk(LaterCouncil, Ask):
    pictures: list[str] = []


def ids(ask, council, **request):
    asked = identity.of_request(QUESTIONS, ask(**request))
    return asked, identity.of_batch("", council(**request))


def test_a_new_field_changes_an_id_only_when_it_is_used():
    before = ids(Ask, Council, **CHOSEN)
    assert ids(LaterAsk, LaterCouncil, **CHOSEN) == before
    assert ids(LaterAsk, LaterCouncil, **CHOSEN, depth=1) == before
    assert not {*ids(LaterAsk, LaterCouncil, **CHOSEN, depth=2)} & {*before}
    plain, loud = ([{"model": HAIKU, "voice": voice}] for voice in ("plain", "loud"))
    assert ids(LaterAsk, LaterCouncil, seats=plain) == ids(Ask, Council, seats=[HAIKU])
    assert not {*ids(LaterAsk, LaterCouncil, seats=loud)} & {*ids(Ask, Council, seats=[HAIKU])}
