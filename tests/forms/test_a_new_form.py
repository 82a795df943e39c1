"""A form is one file and its registration. The vote, the API and the command line do the rest."""

import json

import pytest

from consensus.forms import FORMS
from tests.fake import Reply
from tests.forms.odd_or_even import OddOrEven
from tests.support import GROK, HAIKU, LUNA, votes

SEATS = [HAIKU, LUNA, GROK]


@pytest.fixture(autouse=True)
def registered(monkeypatch, fake):
    monkeypatch.setitem(FORMS, "parity", OddOrEven)
    fake.script = votes(Reply("VOTE: ODD"), xai=Reply("VOTE: EVEN"))


def test_it_votes_argues_and_is_recounted_listed_and_imported_through_the_api(user, fake):
    record = user.ask("Seven?", form="parity", seats=SEATS)
    assert (record["form"], record["verdict"], record["headline"]) == ("parity", "ODD", "Odd")
    assert [provider["stance"] for provider in record["providers"]] == ["ODD", "ODD", "EVEN"]
    assert {seen.prompt for seen in fake.calls} == {"End with VOTE: ODD or VOTE: EVEN.\nSeven?"}
    assert "wording" not in record["offers"]
    assert user.post(f"runs/{record['id']}/recount", weights={"xai": 50})["verdict"] == "EVEN"
    assert user.get("runs")["runs"][0]["outcome"] == "Odd"
    fake.script = votes(Reply("VOTE: EVEN"))
    argued = user.then(record, "argue")
    assert (argued["first_verdict"], argued["verdict"]) == ("ODD", "EVEN")
    assert user.record(user.post("runs/import", 201, **argued)["id"])["verdict"] == "EVEN"


def test_a_reply_that_it_cannot_read_is_restated_in_its_own_votes(user, fake):
    fake.script = lambda seen: Reply("VOTE: ODD" if "ODD, EVEN or" in seen.prompt else "Hmm.")
    assert user.ask("Seven?", form="parity", seats=[HAIKU])["verdict"] == "ODD"
    assert len(fake.calls) == 2


def test_it_is_asked_from_the_command_line(command):
    asked = "ask", "Seven?", "--form=parity", *(f"--seat={seat}" for seat in SEATS)
    assert "The council's verdict is ODD. 3 of 3 seats voted." in command(*asked).stdout
    assert json.loads(command(*asked, "--thrift", "--json").stdout)["verdict"] == "ODD"


def test_an_unknown_form_is_refused_with_those_there_are(user):
    assert "'auto' or 'parity'" in user.refused(form="riddle")
