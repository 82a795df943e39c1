"""What a key's mark covers, and who sits when the chosen models can't."""

import json

import pytest

from consensus.seating.line_up import absence
from tests.config.test_settings import seated
from tests.support import HAIKU, SONNET, rejection

DEEPSEEK = "deepseek:deepseek-v4-pro"


def is_marked(user, name="deepseek"):
    return next(r["free_tier"] for r in user.get("settings")["routes"] if r["name"] == name)


@pytest.fixture(params=["settings", ".env", "environment"])
def set_key(request, user, environ, tmp_path):
    def put(key):
        if request.param == "settings":
            user.set(routes={"deepseek": {"key": key or None}})
        elif request.param == ".env":
            (tmp_path / ".env").write_text(f"DEEPSEEK_API_KEY={key}")
        else:
            environ["DEEPSEEK_API_KEY"] = key

    return put


def test_a_free_tier_mark_goes_with_its_key(user, set_key):
    set_key("sk-free")
    user.set(routes={"deepseek": {"free_tier": True}})
    user.set(routes={"deepseek": {"concurrency": 2}})
    assert user.post("estimate", seats=[DEEPSEEK], budget_usd=0)["problem"] is None
    set_key("")
    set_key("sk-paid")
    assert not is_marked(user)
    assert user.post("estimate", seats=[DEEPSEEK], budget_usd=0)["problem"]["code"] == "budget"
    user.set(routes={"deepseek": {"free_tier": True}})
    assert is_marked(user)


def test_a_mark_from_before_an_upgrade_holds_for_the_key_then_in_use(user, engine, set_key):
    set_key("sk-free")
    user.set(name="Ada")
    file = engine.settings().home / "settings.json"
    route = json.loads(file.read_text()).get("routes", {}).get("deepseek", {})
    file.write_text(json.dumps({"routes": {"deepseek": route | {"free_tier": True}}}))
    assert is_marked(user)
    set_key("sk-paid")
    assert not is_marked(user)


def test_a_mark_left_behind_by_a_forgotten_key_does_not_pass_to_the_next(user, engine):
    (engine.settings().home / "settings.json").write_text(
        '{"routes": {"deepseek": {"free_tier": true}}}'
    )
    user.set(routes={"deepseek": {"key": "sk-paid"}})
    assert not is_marked(user)
    assert (
        "key first" in user.set(400, routes={"moonshot": {"free_tier": True}})["error"]["message"]
    )


def test_the_mark_of_a_keyless_route_goes_with_its_address(user, fake):
    user.set(routes={"lab": {"base_url": f"{fake.url}/lab", "free_tier": True}})
    assert is_marked(user, "lab")
    user.set(routes={"lab": {"base_url": f"{fake.url}/other"}})
    assert not is_marked(user, "lab")


@pytest.mark.parametrize("name", ["deepseek", "lab", "local"])
def test_an_added_address_never_takes_over_a_route(user, engine, fake, name):
    user.set(routes={"deepseek": {"key": "sk-mine"}})
    user.post("routes", name="lab", base_url=f"{fake.url}/lab", key="sk-lab")
    before = engine.settings().saved
    refusal = user.post("routes", 409, name=name, base_url=f"{fake.url}/other")
    assert f"already a provider named '{name}'" in refusal["error"]["message"]
    assert engine.settings().saved == before


def test_a_key_can_be_tried_without_being_saved(user, engine, fake):
    user.set(routes={"deepseek": {"base_url": f"{fake.url}/deepseek", "key": "sk-mine"}})
    fake.list_reply = rejection()
    assert user.post("routes/deepseek/check", key="sk-typo")["error"]["kind"] == "auth"
    assert fake.requests[-1].headers["authorization"] == "Bearer sk-typo"
    assert engine.settings().endpoints["deepseek"].key == "sk-mine"


@pytest.mark.parametrize("mode", ["vote", "council", "board", "desk", "parallel"])
def test_nobody_stands_in_for_a_line_up_whose_route_is_removed(user, environ, fake, mode):
    environ.update(fake.environ("openrouter"))
    user.set(routes={"lab": {"base_url": f"{fake.url}/lab", "local": True}}, seats=["lab:mine"])
    user.set(routes={"lab": None})
    assert "The route 'lab' has been removed" in user.refused(mode=mode)
    assert fake.calls == []
    user.set(seats=["lab:mine", HAIKU])
    assert seated(user) == [HAIKU]


def test_a_chosen_seat_does_not_move_to_a_gateway_when_its_key_goes(user, only, command, fake):
    user.set(seats=[HAIKU])
    only("openrouter")
    assert "Anthropic has no key" in command("ask", "Is it?").stderr
    assert fake.calls == []


@pytest.mark.parametrize(
    ("settings", "provider", "words"),
    [
        ({}, "xai", "Add a key"),
        ({"seats": [HAIKU]}, "openai", "Not in this line-up"),
        ({"free_only": True}, "openai", "Not free"),
        ({"offline": True}, "openai", "Offline only is on"),
    ],
)
def test_a_provider_with_no_seat_gives_the_true_reason(
    user, engine, only, settings, provider, words
):
    only("anthropic", "openai")
    user.set(**settings)
    assert absence(provider, engine.settings()) == words


def test_fitting_a_budget_brings_in_nobody_from_outside_the_line_up(user):
    user.set(seats=[SONNET, HAIKU])
    assert set(seated(user, mode="parallel", fit_budget=True, budget_usd=0.002)) <= {
        SONNET,
        HAIKU,
        f"{HAIKU}#2",
    }


def test_free_seats_come_from_the_gateways_live_list(user, only, fake):
    only("openrouter")
    listed = [
        "a/one:free",
        "a/two:free",
        "b/paid",
        "c/llama-guard:free",
        "d/one:free",
        "e/one:free",
    ]
    fake.models["openrouter"] = {name: {} for name in listed}
    user.set(free_only=True)
    record = user.ask(budget_usd=0)
    assert [seat["id"] for seat in record["seats"]] == [f"openrouter:{m}/one:free" for m in "ade"]
    assert (record["verdict"], record["cost_usd"]) == ("AGREE", 0)
    fake.requests.clear()
    assert "openrouter:a/two:free" in user.get("library")["models"]
    assert fake.requests == [], "the list is kept for a while"


def test_with_no_free_model_listed_nobody_is_told_to_add_a_key(user, only, fake):
    only("openrouter")
    user.set(free_only=True)
    assert "no gateway has listed a free model" in user.refused()
