"""A pack holds what its owner chose, and no more."""

from urllib.parse import quote

import pytest
import yaml

from tests.library.test_library import AUDITOR
from tests.support import HAIKU, LUNA


def test_the_default_budget_is_a_setting(user, engine):
    assert user.get("settings")["budget_usd"] == 2
    assert user.set(budget_usd=0.25)["budget_usd"] == 0.25
    user.set(400, budget_usd=-1)
    assert engine.settings().saved.budget_usd == 0.25


@pytest.mark.parametrize("budget", [None, 0, 2, 50])
def test_a_pack_keeps_its_budget_or_its_lack_of_one_through_a_file(
    user, engine, command, tmp_path, budget
):
    user.post("packs", name="Mine", **{} if budget is None else {"budget_usd": budget})
    (file := tmp_path / "mine.yaml").write_text(command("packs", "export", "Mine").stdout)
    user.client.delete("/api/packs/Mine")
    command("packs", "import", file)
    assert user.get("library")["councils"][-1]["budget_usd"] == budget
    assert ("budget_usd" in engine.library.council("Mine").model_fields_set) == (budget is not None)


def put_persona(user, name, role, query=""):
    address = f"/api/personas/{quote(name)}{query}"
    return user.client.put(address, json={"title": name, "role": role})


def roles(user, **body):
    return [seat["role"] for seat in user.post("estimate", **body)["record"]["council"]["seats"]]


@pytest.mark.both_stores
@pytest.mark.parametrize(
    ("shelf", "field"), [("packs", "description"), ("members", "mission"), ("prompts", "text")]
)
def test_only_the_exact_name_replaces_and_never_when_it_is_meant_to_be_new(user, shelf, field):
    user.post(shelf, name="Team", **{field: "first"})
    before = user.get("library")
    for path, name in ((shelf, "team"), (f"{shelf}?new=true", "Team")):
        refusal = user.post(path, 409, name=name, **{field: "second"})
        assert "'Team'" in refusal["error"]["message"]
    assert user.get("library") == before
    assert user.post(shelf, name="Team", **{field: "second"})[field] == "second"


@pytest.mark.parametrize(
    "names",
    [
        ("C++ expert", "C# expert", "C expert"),
        ("C#", "C"),
        ("Realist+", "$ realist"),
        ("x" * 60 + " one", "x" * 60 + " two"),
    ],
    ids=lambda names: names[0][:10],
)
def test_personas_with_like_names_stay_apart(user, names):
    saved = [put_persona(user, name, f"I am {name}", "?new=true").json for name in names]
    assert tuple(persona["title"] for persona in saved) == names
    for key in ("name", "title"):
        seats = [{"persona": persona[key]} for persona in saved]
        assert roles(user, seats=seats) == [f"I am {name}" for name in names]
    user.client.delete(f"/api/personas/{saved[1]['name']}")
    own = {p["title"] for p in user.get("library")["personas"] if p["own"]}
    assert own == set(names) - {names[1]}


def test_a_persona_is_not_replaced_by_another_spelling_of_its_name(user):
    put_persona(user, "Tax lawyer", "First.")
    assert put_persona(user, "The Tax-Lawyer", "Second.").status_code == 409
    assert put_persona(user, "Realist", "Second.", "?new=true").status_code == 409
    assert roles(user, seats=[{"persona": "tax lawyer"}]) == ["First."]


def test_persona_files_with_like_names_are_both_read(user, engine):
    (folder := engine.library.personas.folder).mkdir()
    for name in ("C++ expert", "C# expert"):
        (folder / f"{name}.md").write_text(f"# {name}\nI am {name}")
    assert roles(user, seats=[{"persona": "C++ expert"}]) == ["I am C++ expert"]
    assert user.client.delete("/api/personas/C%23%20expert").status_code == 200
    assert [file.name for file in folder.iterdir()] == ["C++ expert.md"]


@pytest.mark.parametrize("path", ["members/Auditor", "personas/lawyer"])
def test_deleting_what_a_pack_seats_warns_and_leaves_the_pack_whole(user, path):
    user.post("members", **AUDITOR)
    put_persona(user, "Lawyer", "Read the small print.")
    user.post("packs", name="Mine", seats=[{"member": "auditor"}, {"persona": "Lawyer"}, LUNA])
    before = user.client.get("/api/packs/Mine/export").text, roles(user, council="Mine")
    warning = user.client.delete(f"/api/{path}").json["error"]
    assert (warning["code"], "the pack 'Mine'" in warning["message"]) == ("in_use", True)
    assert user.client.delete(f"/api/{path}?anyway=true").status_code == 200
    assert (user.client.get("/api/packs/Mine/export").text, roles(user, council="Mine")) == before
    assert user.ask(council="Mine")["seats"][0]["model"] == HAIKU


def test_a_pack_whose_member_is_already_gone_still_exports(user, engine):
    user.post("members", **AUDITOR)
    user.post("packs", name="Mine", seats=[{"member": "Auditor"}, LUNA])
    engine.library.members.delete("Auditor")
    exported = yaml.safe_load(user.client.get("/api/packs/Mine/export").text)
    assert exported["seats"] == [{"title": "Auditor"}, {"model": LUNA}]


def test_deleting_a_pack_names_the_tasks_that_ask_it(user):
    user.post("packs", name="Mine")
    user.post("tasks", name="Daily", question="Is it?", council="mine")
    assert "the task 'Daily'" in user.client.delete("/api/packs/Mine").json["error"]["message"]
    assert user.client.delete("/api/packs/Mine?anyway=true").status_code == 200
