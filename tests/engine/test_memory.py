import gc
import weakref

import pytest

from consensus.runs.state import RunState
from tests.fake import Reply
from tests.support import LUNA, MISTRAL, eventually, rejection


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize(
    "reply",
    [Reply(), rejection(400), rejection(500), Reply(ending="dropped"), Reply(body="<html>")],
)
def test_an_ended_run_is_freed_without_the_garbage_collector(
    user, fake, monkeypatch, no_collector, reply
):
    """What a long table keeps for one full collection, it keeps for thousands of rows."""
    states, begin = weakref.WeakSet(), RunState.__init__
    monkeypatch.setattr(RunState, "__init__", lambda *given: begin(*given) or states.add(given[0]))
    fake.script = lambda seen: reply
    user.events(user.start(seats=[LUNA, MISTRAL]))
    assert fake.calls
    eventually(lambda: not states, 5)
