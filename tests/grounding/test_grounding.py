import json
import threading
from types import SimpleNamespace

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server

from consensus.grounding import sources
from consensus.grounding.arithmetic import calculate
from tests.fake import Reply, ballot
from tests.scripts import calls_at, deliberating
from tests.support import HAIKU

CLAIM = "Canberra is the capital of Australia."
EXTRACT = "Canberra is the capital city of Australia. It was founded in 1913."
PAGE = {"index": 1, "title": "Canberra", "extract": EXTRACT, "fullurl": "https://example.org/c"}


@pytest.fixture
def web(monkeypatch):
    """The three sources on loopback. Each answers with its JSON, a status, or not at all."""
    empty = {
        "Wikipedia": {"batchcomplete": True},
        "DuckDuckGo": {"AbstractText": ""},
        "Frankfurter": 404,
    }
    state, over = SimpleNamespace(replies=empty, asked=[]), threading.Event()

    @Request.application
    def serve(request):
        state.asked.append(request)
        reply = state.replies[request.path.split("/")[1]]
        if reply == "slow":
            over.wait()
        return Response(status=reply) if isinstance(reply, int) else Response(json.dumps(reply))

    server = make_server("127.0.0.1", 0, serve, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    monkeypatch.setattr(
        sources, "ADDRESSES", {n: f"http://127.0.0.1:{server.port}/{n}" for n in empty}
    )
    monkeypatch.setattr(sources, "TIMEOUT_S", 1)
    yield state
    over.set()
    server.shutdown()


@pytest.fixture
def ground(command):
    return lambda *arguments: json.loads(command("ground", *arguments, "--json").stdout)


def ruling(verdict, quote):
    return deliberating(
        ground=json.dumps({"checks": [{"claim": 1, "verdict": verdict, "quote": quote}]})
    )


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("2^10 = 1024", "supported"),
        ("100 °F is 37.8 °C", "supported"),
        ("15% of 80 is 12", "supported"),
        ("-40 Celsius equals -40 Fahrenheit.", "supported"),
        ("1/3 = 0.33", "supported"),
        ("1/4 is 25%", "supported"),
        ("1,024 = 2^10", "supported"),
        ("1.6 km is 1 mile", "supported"),
        ("26.2 miles is about 42 km", "supported"),
        ("The square root of 144 is 12", "supported"),
        ("2^64 = 18446744073709551616", "supported"),
        ("2^64 = 18446744073709551617", "contradicted"),
        ("5 km is 5 miles", "contradicted"),
        *(
            (claim, "contradicted")
            for claim in (
                "1/2 = 0",
                "7/2 = 3",
                "1 inch is 0 feet",
                "10^15+1 = 10^15",
                "1 mile is 2000 m",
            )
        ),
        *(
            (claim, "supported")
            for claim in (
                "1 Mohm is 1000 kohm",
                "1 mile is 1,600 m",
                "32 °F is 0 °C",
                "5 KM is 3 Miles",
            )
        ),
        ("2 + 2 = 5", "contradicted"),
        ("2^10 = 1000", "contradicted"),
        ("9^9^9^9 = 1", "unchecked"),
        ("1/0 = 3", "unchecked"),
        ("1 gallon is 4.55 litres", "unchecked"),
        *(
            (claim, "unchecked")
            for claim in ("3000 rpm is 50 Hz", "1 barrel is 159 liters", "1 NM is 1.852 km")
        ),
        ("5 km is not 5 miles", None),
        ("3 cats are 2 dogs", None),
        ("5 kg is 3 metres", None),
        ("1939-1945 is 6", None),
        ("__import__('os') = 1", None),
        ("Paris is 300 km from London", None),
    ],
)
def test_the_calculator_allows_for_rounding_and_rules_only_on_equations(claim, verdict):
    found = calculate(claim)
    assert (found and found.verdict) == verdict


def test_the_command_prints_the_verdict_and_source_and_looks_nothing_up_unasked(
    ground, web, environ
):
    assert ground("2^10 = 1024").items() >= {"verdict": "supported", "source": "calculator"}.items()
    assert ground(CLAIM).items() >= {"verdict": "unchecked", "source": None}.items()
    environ["CONSENSUS_OFFLINE"] = "1"
    assert ground(CLAIM, "--online")["note"] == "Offline mode is on."
    assert web.asked == []


@pytest.mark.parametrize(
    ("verdict", "quote", "expected"),
    [
        ("supported", "Canberra is the capital city of Australia.", "supported"),
        ("contradicted", "It was founded in 1913.", "contradicted"),
        ("supported", "Everyone knows that it is the capital.", "unsupported"),
        ("supported", "Canberra ... was founded in 1913.", "unsupported"),
        ("unsupported", "", "unsupported"),
        ("opinion", "", "unchecked"),
    ],
)
def test_a_page_supports_a_claim_only_by_a_real_passage(
    ground, web, fake, verdict, quote, expected
):
    web.replies["Wikipedia"] = {"query": {"pages": [PAGE]}}
    fake.script = ruling(verdict, quote)
    found = ground(CLAIM, "--online")
    assert found["verdict"] == expected
    assert found["source"] == (
        "Wikipedia: Canberra" if expected == verdict != "unsupported" else None
    )
    assert all(asked.user_agent.string.startswith("consensus") for asked in web.asked)


def test_duckduckgo_is_credited_and_is_sent_no_bang(ground, web, fake):
    web.replies["DuckDuckGo"] = {
        "AbstractText": EXTRACT,
        "AbstractURL": PAGE["fullurl"],
        "AbstractSource": "Atlas",
    }
    fake.script = ruling("supported", EXTRACT)
    assert ground(f"!g {CLAIM}", "--online")["source"] == "Atlas, through DuckDuckGo"
    assert "!" not in web.asked[-1].args["q"]


def test_currencies_are_checked_against_the_days_rate(ground, web):
    web.replies["Frankfurter"] = {"date": "2027-01-04", "base": "USD", "quote": "EUR", "rate": 0.9}
    assert ground("100 USD is €91", "--online")["verdict"] == "supported"
    assert ground("100 USD = 150 EUR", "--online")["verdict"] == "contradicted"
    assert web.asked[0].path == "/Frankfurter/USD/EUR"


def test_empty_sources_leave_a_claim_unsupported_and_cost_no_call(ground, web, fake):
    assert ground("100 USD is 90 XXX", "--online")["verdict"] == "unsupported"
    assert len(web.asked) == 3 and fake.calls == []


@pytest.mark.parametrize("source", ["Frankfurter", "Wikipedia", "DuckDuckGo"])
@pytest.mark.parametrize(
    ("reply", "why"), [("slow", "did not answer"), (503, "HTTP 503"), ([1], "not be read")]
)
def test_a_source_that_is_slow_or_down_leaves_a_claim_unchecked(ground, web, source, reply, why):
    web.replies[source] = reply
    found = ground("100 USD is 90 EUR", "--online")
    assert found["verdict"] == "unchecked" and source in found["note"] and why in found["note"]


def test_wikipedia_is_given_the_users_contact_and_its_refusals_are_named(ground, web, environ):
    web.replies["Wikipedia"] = 429
    assert "CONSENSUS_CONTACT" in ground(CLAIM, "--online")["note"]
    environ["CONSENSUS_CONTACT"] = "me@example.org"
    web.replies["Wikipedia"] = {"error": {"code": "cirrussearch-too-busy-error"}}
    assert "too-busy" in ground(CLAIM, "--online")["note"]
    assert "(me@example.org)" in web.asked[-2].user_agent.string


def test_a_votes_summaries_are_checked_by_calculator_and_then_online(user, web, fake):
    web.replies["Wikipedia"] = {"query": {"pages": [PAGE]}}
    fake.script = lambda seen: Reply(ballot(reason="2 + 2 = 5" if seen.route == "xai" else CLAIM))
    record = user.then(user.ask(seats=[HAIKU, "xai:grok-4.3"]), "ground")
    assert [found["verdict"] for found in record["grounding"]] == ["unchecked", "contradicted"]
    assert web.asked == []
    fake.script = ruling("supported", EXTRACT)
    record = user.then(user.then(record, "ground", online_checks=True), "resume")
    assert [found["verdict"] for found in record["grounding"]] == ["supported", "contradicted"]
    assert record["verdict"] == "AGREE" and len(calls_at(fake, "ground")) == 1
    assert (
        user.record(user.post("runs/import", 201, **record)["id"])["grounding"]
        == record["grounding"]
    )
