import json
import sys
import threading

import anyio
import jsonschema
import openai
import pytest
import schemathesis
import yaml
from hypothesis import HealthCheck, given, settings
from mcp import Client, StdioServerParameters

from consensus.api import Consensus, Refusal
from consensus.services.mcp import create_server
from consensus.web import create_app
from tests.fake import Reply, ballot
from tests.pictures import plain
from tests.scripts import SYNTHESIS, deliberating
from tests.support import HAIKU, QUESTION, ROOT, bare_environ, eventually, rejection, votes
from tests.uploads.test_folders import make

ASKED = [{"role": "user", "content": QUESTION}]


@pytest.fixture
def chat(site):
    return openai.OpenAI(base_url=f"{site}/v1", api_key="unused")


def test_the_openai_client_holds_a_vote_and_hears_the_dissent_and_failures(chat, fake):
    fake.script = votes(xai="DISAGREE", cohere=rejection())
    assert {"court", "council", "board"} <= {model.id for model in chat.models.list()}
    whole = chat.chat.completions.create(model="court", messages=ASKED)
    text = whole.choices[0].message.content
    assert (
        text.startswith("**AGREE**")
        and "grok-4.3 voted DISAGREE" in text
        and "Invalid API key" in text
    )
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = chat.chat.completions.create(model="court", messages=ASKED, **options)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == text
    assert chunks[-1].choices[0].finish_reason == "stop" and last.usage == whole.usage


def test_a_chat_with_a_council_leads_with_the_synthesis_and_carries_earlier_turns(chat, fake):
    fake.script = deliberating()
    earlier = [{"role": "user", "content": [{"type": "text", "text": "We are two."}]}]
    reply = chat.chat.completions.create(model="council", messages=earlier + ASKED)
    assert (
        reply.choices[0].message.content.startswith(SYNTHESIS)
        and "We are two." in fake.calls[0].prompt
    )


def test_a_failed_chat_is_an_error_that_the_client_does_not_pay_for_twice(chat, fake):
    fake.script = votes(rejection())
    with pytest.raises(openai.InternalServerError, match="Invalid API key"):
        chat.chat.completions.create(model="council", messages=ASKED)
    assert len(fake.calls) == 6
    with pytest.raises(openai.NotFoundError):
        chat.chat.completions.create(model="gpt-6", messages=ASKED)


def test_hanging_up_on_a_chat_stops_its_run(user, fake):
    fake.script = votes(Reply(hold=threading.Event()))
    response = user.client.post(
        "/v1/chat/completions", json={"model": "court", "messages": ASKED, "stream": True}
    )
    next(chunk for chunk in response.response if b"assistant" in chunk)
    response.close()
    eventually(lambda: user.get("runs")["runs"][0]["status"] == "cancelled")


def test_a_chat_client_that_times_out_stops_its_run(spawn, user, only, fake):
    only("openai")
    fake.script = votes(Reply("word " * 2000, streaming_s=60))
    address = spawn("serve", "--port", 0).stdout.readline().split()[3]
    client = openai.OpenAI(base_url=f"{address}/v1", api_key="unused", timeout=1, max_retries=0)
    with pytest.raises(openai.APITimeoutError):
        client.chat.completions.create(model="court", messages=ASKED)
    eventually(lambda: [run["status"] for run in user.get("runs")["runs"]] == ["cancelled"])


def test_an_abstention_is_not_given_as_dissent(chat, fake):
    fake.script = votes(xai="ABSTAIN")
    reply = chat.chat.completions.create(model="court", messages=ASKED)
    assert "Dissent" not in reply.choices[0].message.content


def test_the_mcp_client_holds_a_vote_with_progress_and_cannot_pass_the_budget(
    environ, only, fake, tmp_path
):
    only("openai")
    fake.script = deliberating()
    program = [str(ROOT / "app.py"), "mcp", "--budget=0.5"]
    server = StdioServerParameters(
        command=sys.executable, args=program, env=bare_environ() | environ, cwd=tmp_path
    )
    progress = []

    async def note(done, total, message):
        progress.append(done)

    async def use():
        async with Client(server) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == [
                "vote",
                "council",
                "board",
                "check",
            ]
            voted = await client.call_tool("vote", {"question": QUESTION}, progress_callback=note)
            assert voted.structured_content["verdict"] == "AGREE"
            board = await client.call_tool("board", {"idea": "Dog food."})
            assert "Kill criteria" in board.structured_content["synthesis"]
            dear = await client.call_tool(
                "council", {"question": "Why?", "material": "x " * 200_000}
            )
            assert dear.is_error and "budget" in dear.content[0].text
            fake.script = votes("Go")
            chosen = await client.call_tool("vote", {"question": "?", "options": ["Rust", "Go"]})
            assert chosen.structured_content["answer"] == "Go"
            assert chosen.structured_content["because"].endswith("The evidence points one way.")

    anyio.run(use)
    assert progress == sorted(set(progress)) and progress[-1] == 3


def test_the_python_interface_starts_follows_and_reads_a_run(environ, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    with Consensus() as consensus:
        run_id = consensus.start(QUESTION, seats=[HAIKU])
        assert [event.verdict for event in consensus.events(run_id) if event.type == "verdict"] == [
            "AGREE"
        ]
        assert consensus.record(run_id).seats[0].vote == "AGREE"
        with pytest.raises(Refusal, match="rounds"):
            consensus.ask(QUESTION, rounds=9)


@pytest.mark.parametrize("mode", ["vote", "council", "board", "desk"])
def test_records_and_packs_fit_their_published_schemas(user, fake, mode):
    fake.script = deliberating()
    record, schema = user.ask(mode=mode), user.get("schemas/record.json")
    jsonschema.validate(record, schema)
    assert not jsonschema.Draft202012Validator(schema).is_valid(record | {"verdict": "MAYBE"})
    pack = yaml.safe_load(
        user.client.get(f"/api/packs/{mode.replace('vote', 'court')}/export").text
    )
    jsonschema.validate(pack, user.get("schemas/pack.json"))


def test_openapi_describes_every_api_route(engine, user):
    rules = [
        rule
        for rule in create_app(engine, ROOT).url_map.iter_rules()
        if rule.rule.startswith(("/api", "/v1"))
    ]
    paths = user.get("openapi.json")["paths"]
    assert sum(map(len, paths.values())) == len(rules) > 50
    assert "Ask" in json.dumps(paths["/api/runs"]["post"]["requestBody"])


@pytest.mark.timeout(400)
def test_schemathesis_finds_no_server_error(engine, user, only, fake):
    only("openai")
    fake.script = deliberating()
    run_id = user.ask()["id"]
    schema = schemathesis.openapi.from_wsgi("/api/openapi.json", create_app(engine, ROOT))
    # These would download models, start a program, or save an address for a later call to visit.
    reaching_out = ("POST /api/local", "POST /api/ollama", "PATCH /api/settings")
    operations = [found.ok() for found in schema.get_all_operations()]
    for operation in sorted(operations, key=lambda each: each.method == "delete"):
        if operation.label in reaching_out:
            continue

        @given(
            case=operation.as_strategy()
            | operation.as_strategy(schemathesis.GenerationMode.NEGATIVE)
        )
        @settings(max_examples=12, suppress_health_check=list(HealthCheck))
        def check(case):
            if "run_id" in (case.path_parameters or ()):
                case.path_parameters["run_id"] = run_id
            if isinstance(case.body, dict):
                case.body.pop("webhook", None)
                case.body.pop("online_checks", None)
            case.call_and_validate(checks=[schemathesis.checks.not_a_server_error])

        check()
    assert len(operations) > 50


def test_an_assistants_call_is_never_billed_above_the_budget_that_it_was_told(engine, fake):
    fake.metered = True
    fake.script = lambda seen: Reply("Well. " * 11_000 + ballot(), chunk_characters=20_000)

    async def use():
        async with Client(create_server(engine, 0.05)) as client:
            await client.call_tool("vote", {"question": QUESTION})

    anyio.run(use)
    assert 0 < fake.bill <= 0.05


def test_an_assistant_attaches_files_and_follows_up(engine, fake, tmp_path, one_sdk):
    make(tmp_path, {"src/a.py": "total = 1", "src/.env": "A=1", "shot.png": plain()})
    fake.script = votes(xai="DISAGREE")

    async def use():
        async with Client(create_server(engine, 1, tmp_path)) as client:
            asked = {"question": QUESTION, "files": ["src", "shot.png"]}
            first = (await client.call_tool("vote", asked)).structured_content
            assert first["left_out"] == ["src/.env: looks like a secret"]
            assert any("voted DISAGREE" in line for line in first["dissent"])
            await client.call_tool("vote", {"question": "Surely?", "follows": first["run"]})

    anyio.run(use)
    last = fake.calls[-1]
    assert (len(last.turns), len(last.pictures), "total = 1" in last.prompt) == (3, 1, True)


def test_a_chat_request_sent_again_under_its_key_is_paid_for_once(chat, fake):
    request = {"model": "court", "messages": ASKED, "extra_headers": {"Idempotency-Key": "k"}}
    first, second = (chat.chat.completions.create(**request) for _ in range(2))
    assert first.id == second.id and len(fake.calls) == 12
