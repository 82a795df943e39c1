"""Who sits under which keys, where settings come from, and where keys never go."""

import json
import logging

import pytest

from consensus.config import court
from consensus.config.settings import Settings
from llm_providers.routes import ROUTES
from tests.fake import COURT
from tests.support import HAIKU, SONNET, rejection


def seated(user, **body):
    return [seat["id"] for seat in user.post("estimate", **body)["record"]["seats"]]


@pytest.mark.parametrize("route", [*COURT, "moonshot"])
def test_any_one_key_seats_three_priced_models(user, only, route):
    only(route)
    record = user.ask()
    assert (record["verdict"], record["cost_complete"]) == ("AGREE", True)
    assert [seat["provider"] for seat in record["seats"]] == [route] * 3


def test_switching_providers_off_adds_no_seats_and_named_seats_are_exact(user):
    assert seated(user, providers=["xai"]) == ["xai:grok-4.3"]
    assert seated(user, seats=[HAIKU, HAIKU]) == [HAIKU, f"{HAIKU}#2"]


@pytest.mark.parametrize("gateway", ["openrouter", "vercel"])
def test_a_gateway_key_seats_the_court_under_each_maker(user, only, fake, gateway):
    only(gateway)
    record = user.ask()
    assert {seen.route for seen in fake.calls} == {gateway}
    assert (len(fake.calls), record["verdict"]) == (12, "AGREE")
    assert {p["provider"]: p["weight"] for p in record["providers"]} == court.WEIGHTS | {
        "mistral": 1,
        "cohere": 1,
        "perplexity": 1,
    }


def test_a_direct_key_is_preferred_and_a_bare_name_takes_the_gateway(user, only):
    only("openrouter", "anthropic")
    assert seated(user)[1:3] == [HAIKU, "openrouter:google/gemini-4-hydrogen"]
    assert seated(user, seats=["qwen/qwen3:free"]) == ["openrouter:qwen/qwen3:free"]


def test_with_no_key_ollama_seats_three_local_chat_models(user, only, fake):
    only()
    assert user.post("estimate")["problem"]["code"] == "no_seat"
    assert "consensus local setup" in user.refused()
    fake.models["ollama"] = {
        "bge:1": {"capabilities": ["embedding"]},
        "nomic-embed-text": {},
        "big:cloud": {"remote_host": "https://ollama.com"},
        **{f"chat:{n}": {"capabilities": ["completion"]} for n in range(4)},
    }
    record = user.ask()
    assert [seat["id"] for seat in record["seats"]] == [f"ollama:chat:{n}" for n in range(3)]
    assert record["cost_usd"] == 0


def test_offline_no_request_leaves_for_a_cloud_route(user, environ, fake, command):
    environ["CONSENSUS_OFFLINE"] = "1"
    fake.models["ollama"] = {"chat": {}}
    assert seated(user) == ["ollama:chat"]
    record = user.ask(seats=["ollama:chat", HAIKU], research=True)
    assert record["seats"][1]["error"]["kind"] == "offline"
    assert user.post("routes/openai/check")["error"]["kind"] == "offline"
    command("doctor")
    assert {seen.route for seen in fake.requests} == {"ollama"}


def test_free_models_only_seats_what_is_free(user, only, fake):
    only("anthropic", "groq", "openrouter")
    fake.models["openrouter"] = {"qwen/qwen3:free": {}}
    user.set(free_only=True)
    assert all(seat.endswith(":free") for seat in seated(user))
    assert "not free" in user.refused(seats=[HAIKU])
    user.set(routes={"groq": {"free_tier": True}})
    assert user.ask()["cost_usd"] == 0
    assert {seen.route for seen in fake.calls} == {"groq"}


def test_a_line_up_weights_and_an_added_route_are_saved(user, fake):
    user.set(routes={"lab": {"base_url": f"{fake.url}/lab", "key": "lab-key"}})
    user.set(seats=[HAIKU, "lab:mine"], weights={"lab": 2.5})
    record = user.ask()
    assert [(p["provider"], p["rank"], p["weight"]) for p in record["providers"]] == [
        ("anthropic", "Queen", 3),
        ("lab", "Lord", 2.5),
    ]
    assert (
        next(s for s in fake.calls if s.route == "lab").headers["authorization"] == "Bearer lab-key"
    )
    assert "no route" in user.set(400, seats=["typo:model"])["error"]["message"]
    user.set(seats=None)
    assert seated(user) == court.SEATS


def test_changing_an_address_forgets_its_key_and_cannot_move_one_from_the_environment(
    user, engine, fake
):
    user.set(routes={"deepseek": {"key": "saved-key"}})
    assert (engine.settings().home / "settings.json").stat().st_mode & 0o077 == 0
    user.set(routes={"deepseek": {"base_url": fake.url}})
    assert engine.settings().endpoints["deepseek"].key is None
    user.set(409, routes={"openai": {"base_url": fake.url}})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_dotenv_saved_by_notepad_loads_whole(tmp_path, encoding):
    lines = [
        'OPENAI_API_KEY="one"',
        "# Schlüssel",
        "export XAI_API_KEY='two'",
        "CO_API_KEY = three # mine",
        "GOOGLE_API_KEY=four",
    ]
    (tmp_path / ".env").write_bytes("\r\n".join(lines).encode(encoding))
    endpoints = Settings({"CONSENSUS_HOME": str(tmp_path)}, tmp_path).endpoints
    assert [endpoints[name].key for name in ("openai", "xai", "cohere", "gemini")] == [
        "one",
        "two",
        "three",
        "four",
    ]


def test_the_environment_beats_dotenv_which_beats_the_page(user, engine, environ, tmp_path):
    def key():
        return engine.settings().endpoints["deepseek"].key

    user.set(routes={"deepseek": {"key": "page"}})
    assert key() == "page"
    (tmp_path / ".env").write_text("DEEPSEEK_API_KEY=dotenv")
    assert key() == "dotenv"
    environ["DEEPSEEK_API_KEY"] = "environment"
    assert key() == "environment"


def test_a_dotenv_address_is_used_only_with_a_key_from_the_same_file(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "mine")
    (tmp_path / ".env").write_text(
        "OPENAI_BASE_URL=http://localhost:1\nXAI_BASE_URL=http://localhost:1\nXAI_API_KEY=${OPENAI_API_KEY}"
    )
    endpoints = Settings(
        {"CONSENSUS_HOME": str(tmp_path), "OPENAI_API_KEY": "mine"}, tmp_path
    ).endpoints
    assert endpoints["openai"].base_url == ROUTES["openai"].base_url
    assert (endpoints["xai"].base_url, endpoints["xai"].key) == (
        "http://localhost:1",
        "${OPENAI_API_KEY}",
    )


def test_planted_keys_reach_their_own_route_and_nowhere_else(
    user, engine, environ, fake, command, caplog
):
    caplog.set_level(logging.INFO)
    environ.update(fake.environ("openrouter", "vercel", "deepseek", "moonshot"))
    user.set(routes={"lab": {"base_url": f"{fake.url}/lab", "key": "sk-planted-lab-0123456789"}})
    fake.script = lambda seen: rejection(
        401, f"Bad key sk-planted-{seen.route}-0123456789, sk-plan***6789"
    )
    fake.list_reply = rejection(401, "Bad key sk-planted***6789")
    routes = [*COURT, "openrouter", "vercel", "deepseek", "moonshot", "lab"]
    record = user.ask(seats=[f"{route}:model" for route in routes])
    shown = [
        json.dumps(
            [record, user.events(record["id"]), user.get("settings"), user.post("estimate")]
        ),
        json.dumps([user.post(f"routes/{route}/check") for route in routes]),
        json.dumps(user.set(400, routes={"lab": {"key": ["sk-planted"]}})),
        user.client.get(f"/api/runs/{record['id']}/markdown").text,
        command("doctor").output,
        repr(engine.settings().endpoints) + repr(engine.settings().saved) + caplog.text,
        *(
            file.read_bytes().decode("latin-1")
            for file in engine.settings().home.glob("consensus.db*")
        ),
    ]
    assert not any("sk-plan" in text for text in shown)
    assert len(fake.calls) == len(routes)
    for seen in fake.requests:
        sent = f"{seen.path} {seen.headers} {seen.raw}"
        assert {route for route in routes if f"planted-{route}-" in sent} == {seen.route} - {
            "ollama"
        }


def test_doctor_names_each_keys_source_and_replaces_a_retired_model(user, only, fake, command):
    only("anthropic")
    fake.models["anthropic"] = {
        "claude-sonnet-5-6": {"lifecycle": "retired"},
        "claude-sonnet-5-7": {},
        "claude-sonnet-5-5-20260101": {},
        "claude-haiku-5-5": {"retires_at": "2099-01-01T00:00:00Z"},
    }
    report = command("doctor")
    assert "Anthropic (key: ANTHROPIC_API_KEY in the environment): works" in report.output
    assert f"{SONNET} is retired; use anthropic:claude-sonnet-5-7" in report.output
    assert (f"{HAIKU} retires 2099-01-01" in report.output, report.exit_code) == (True, 1)
    command("doctor", "--accept")
    assert seated(user)[0] == "anthropic:claude-sonnet-5-7"


def test_an_empty_change_to_a_route_keeps_its_key(user, engine):
    user.set(routes={"deepseek": {"key": "sk-kept"}})
    user.set(routes={"deepseek": {}})
    assert engine.settings().endpoints["deepseek"].key == "sk-kept"
