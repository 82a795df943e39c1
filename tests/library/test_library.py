import io
import json
import threading

import pytest
import yaml

from consensus.base.refusal import Refusal
from consensus.fame.vote_files import calibrate
from consensus.library.files import read_pack
from consensus.library.personas import Personas
from consensus.modes import MODES
from consensus.seating.kinds import kind_of
from tests.fake import Reply
from tests.scripts import calls_at, deliberating, for_route
from tests.support import GROK, HAIKU, LUNA, MISTRAL, eventually, votes

AUDITOR = {
    "name": "Auditor",
    "title": "Controller",
    "model": HAIKU,
    "mission": "Count the beans.",
    "refuses": ["guesswork"],
    "asks_first": ["the ledger"],
}


@pytest.mark.parametrize("mode", ["vote", "council", "board", "desk", "parallel"])
def test_a_member_argues_its_own_way_in_every_mode(user, fake, mode):
    fake.script = deliberating()
    user.post("members", **AUDITOR)
    record = user.ask(mode=mode, seats=[{"member": "auditor"}, LUNA])
    prompt = next(seen.prompt for seen in fake.calls if seen.seat == HAIKU)
    assert all(words in prompt for words in ("Controller", "the beans", "guesswork", "the ledger"))
    assert record["seats"][0]["name"] == "Auditor"


@pytest.mark.both_stores
def test_the_office_shows_a_members_state_last_line_and_record(user, fake):
    user.post("members", **AUDITOR)
    fake.script = votes(Reply(hold=(hold := threading.Event())))
    run_id = user.start(seats=[{"member": "Auditor"}])
    eventually(lambda: user.get("office")["posts"][0]["state"] == "Thinking")
    hold.set()
    user.finish(run_id)
    (post,) = user.get("office")["posts"]
    assert (post["state"], post["last_line"], post["run"]) == (
        "Idle",
        "The evidence points one way.",
        run_id,
    )
    user.ask(seats=[LUNA])
    assert [e["model"] for e in user.get("model-stats?member=Auditor")["leaderboard"]] == [HAIKU]
    assert user.ask("@auditor hello", mode="desk")["seats"][0]["model"] == HAIKU


@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_a_pack_round_trips_and_a_second_import_changes_nothing(user, command, tmp_path, suffix):
    user.post("members", **AUDITOR)
    user.set(name="Planted Name")
    user.post(
        "packs",
        name="Mine",
        mode="desk",
        gate="off",
        seats=[{"member": "Auditor"}, {"persona": "realist"}],
    )
    flags = ["--json"] * (suffix == "json")
    text = command("packs", "export", "mine", *flags).stdout
    assert "Count the beans" in text
    assert not any(
        secret in text for secret in ("sk-planted", "127.0.0.1", str(tmp_path), "Planted")
    )
    (file := tmp_path / f"mine.{suffix}").write_text(text)
    assert "already here" in command("packs", "import", file).stdout
    for path in ("packs/Mine", "members/Auditor"):
        user.client.delete(f"/api/{path}")
    assert "Would add" in command("packs", "import", file, "--dry-run").stdout
    assert "Mine" not in command("packs", "list").stdout
    assert "Added" in command("packs", "import", file).stdout
    before = user.get("library")
    assert "already here" in command("packs", "import", file).stdout
    assert (
        user.get("library") == before and command("packs", "export", "Mine", *flags).stdout == text
    )
    assert user.post("estimate", council="Mine")["record"]["council"]["gate"] == "off"


def upload(user, text, expect=200):
    response = user.client.post(
        "/api/packs/import", data={"file": (io.BytesIO(text.encode()), "p.yaml")}
    )
    assert response.status_code == expect, response.text
    return response.json


@pytest.mark.both_stores
def test_an_import_never_overwrites(user):
    user.post("packs", name="Mine", rounds=2)
    assert [upload(user, "name: mine\nrounds: 3")["change"] for _ in "12"] == [
        "renamed",
        "unchanged",
    ]
    assert upload(user, "name: court\nrounds: 2")["name"] == "court 2"
    exported = yaml.safe_load(user.client.get("/api/packs/Mine/export").text)
    assert (exported["format"], exported["rounds"]) == ("consensus-council/1", 2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name: a\nseats: [x:y\nmode: vote", "line 3"),
        ("format: consensus-council/2", "newer"),
        ("rounds: 9", "rounds"),
        ("seats:\n\t- a:b", "line 2: indent with spaces"),
        ("mode: vote\nMode: desk", "given twice"),
        ("seats: [{model: 'openai:x', api_key: k}]", "seat 1, api_key"),
        ("seats: &a [*a]", "aliases"),
        ("seats: " + "[" * 5000, "deeply"),
        ("seats: [{persona: nobody}]", "no persona"),
    ],
    ids=lambda value: value[:12],
)
def test_a_broken_pack_names_the_line_or_field_and_changes_nothing(user, text, words):
    assert words in upload(user, text, 400)["error"]["message"]
    assert user.get("library")["own_packs"] == []


def test_a_pack_as_people_type_or_paste_it_reads_as_a_clean_one():
    typed = "```yaml\nName:\xa02024\ndescription:\nBudget-USD: 1.5\nthrift: yes\n"
    typed += "seats:\n\xa0 - Title: No\n```"
    clean = {"name": "2024", "budget_usd": 1.5, "thrift": True, "seats": [{"title": "No"}]}
    assert read_pack("p.yaml", typed.encode()).model_dump(exclude_defaults=True) == clean


def test_a_json_pack_may_not_give_a_field_twice():
    with pytest.raises(Refusal, match="'rounds' is given twice"):
        read_pack("p.json", b'{"rounds": 1, "rounds": 2}')


def test_a_persona_saved_on_windows_is_read_and_an_empty_one_is_refused(tmp_path):
    (tmp_path / "owner.md").write_bytes("# Café owner\r\nIt’s your money.".encode("cp1252"))
    (tmp_path / "~$owner.md").write_bytes(bytes(162))
    (tmp_path / "blank.md").touch()
    assert Personas(tmp_path).find("Café owner").role == "It’s your money."
    with pytest.raises(Refusal, match="is empty"):
        Personas(tmp_path).find("blank")


def test_a_file_of_votes_names_the_same_models_and_fields_in_any_case():
    def file(spell):
        lines = (
            {
                "id": n,
                "truth": n % 2,
                "votes": [{"model": "a", "vote": vote}, {"model": "b", "vote": "agree"}],
            }
            for n, vote in enumerate(["disagree", "agree"] * 20)
        )
        return "v.jsonl", spell("\n".join(map(json.dumps, lines))).encode()

    assert calibrate(file(str.upper), file(str)) == calibrate(file(str), file(str))
    with pytest.raises(Refusal, match="holds no votes"):
        calibrate(file(str), ("v.jsonl", b""))


def test_the_mixed_pack_seats_local_and_hosted_models(user):
    seats = user.post("estimate", council="local-and-cloud")["record"]["seats"]
    assert [seat["model"].startswith("local:") for seat in seats] == [True] * 2 + [False] * 3


def test_a_saved_prompt_is_filled_once_and_needs_every_value(user, command, fake):
    user.post("prompts", name="Safe", text="Is {{ thing }} safe for {{who}}?")
    values = {"thing": "{{who}}", "who": r"\1"}
    assert user.post("prompts/safe/fill", values=values) == {"question": r"Is {{who}} safe for \1?"}
    assert "needs a value for who" in command("ask", "--prompt=safe", "thing=tea").stderr
    command("ask", "--prompt=safe", "thing=tea", "who=cats", f"--seat={HAIKU}")
    assert "Is tea safe for cats?" in fake.calls[0].prompt


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Why does this Python function raise an exception?", "code"),
        ("Compare renting with buying.", "analysis"),
        ("Write a toast for a wedding.", "writing"),
        ("Who painted Guernica?", "factual"),
        ("Plan a week in Kyoto.", "planning"),
        ("Hello there", "other"),
    ],
)
def test_questions_are_sorted_by_their_words(question, kind):
    assert kind_of(question, MODES["council"]) == kind


def pick(user, text, **body):
    record = user.ask("Fix this bug", mode="desk", judge="pick", **body)
    return user.then(
        record, "pick", seat=next(s["id"] for s in record["seats"] if text in s["text"])
    )


@pytest.mark.both_stores
def test_picks_and_peers_are_counted_apart_and_abstaining_is_no_loss(user, fake):
    fake.script = deliberating(
        answer=for_route(openai="The good one.", xai="No idea.\nABSTAIN: yes")
    )
    record = pick(user, "good", seats=[HAIKU, LUNA, GROK])
    user.ask("Fix this bug", mode="council", pace="patient", seats=[HAIKU, LUNA, MISTRAL])
    assert len(calls_at(fake, "review")) == 3
    board = {e["model"]: e for e in user.get("model-stats?leaderboard=1")["leaderboard"]}
    assert list(board)[:2] == [LUNA, HAIKU] and board[LUNA]["runs"] == 2
    assert (board[LUNA]["picks"]["wins"], board[LUNA]["peers"]["wins"]) == (1, 0.33)
    assert board[LUNA]["picks"]["low"] < 0.25
    assert (board[GROK]["abstentions"], board[GROK]["picks"]["contests"]) == (1, 0)
    user.client.patch(f"/api/runs/{record['id']}/marks", json={"kind": "writing"})
    assert user.get("model-stats?kind=code")["by"] == "peers"
    assert user.get("model-stats?kind=writing")["leaderboard"][0]["model"] == LUNA


def test_a_free_model_is_suggested_until_a_paid_one_wins_over_ten_points_more(user, fake):
    user.set(routes={"mistral": {"free_tier": True}})
    fake.script = deliberating(answer=for_route(openai="The paid one.", mistral="The free one."))
    for text in ["paid"] * 6 + ["free"] * 5:
        pick(user, text, seats=[LUNA, MISTRAL])
    assert user.get("line-up?kind=code")["seats"][:2] == [MISTRAL, LUNA]
    pick(user, "paid", seats=[LUNA, MISTRAL])
    assert user.get("line-up?kind=code")["seats"][:2] == [LUNA, MISTRAL]
