"""A mode is one file and its registration. The engine, the API and the command line do the rest."""

import pytest

from consensus.modes import MODES
from tests.fake import Reply
from tests.modes import briefest
from tests.support import HAIKU, LUNA, votes


@pytest.fixture(autouse=True)
def registered(monkeypatch, fake):
    monkeypatch.setitem(MODES, "briefest", briefest.MODE)
    fake.script = votes(Reply("It is a long story."), openai=Reply("Gravity."))


def test_it_is_priced_checked_and_run_through_the_api(user):
    assert user.post("estimate", mode="briefest")["record"]["estimate"]["calls"] == 12
    assert user.refused(mode="briefest", seats=[HAIKU]) == "The briefest of one is no contest."
    record = user.ask("Why do things fall?", mode="briefest")
    assert (record["mode"], record["form"], record["verdict"]) == ("briefest", None, None)
    assert record["sentence"] == "The briefest: Gravity."
    assert "The shortest answer wins." in user.client.get("/").text


def test_it_is_asked_from_the_command_line(command):
    result = command("ask", "Why?", "--mode=briefest", f"--seat={HAIKU}", f"--seat={LUNA}")
    assert result.exit_code == 0 and "The briefest: Gravity." in result.stdout
