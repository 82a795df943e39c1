"""What a release stored opens whole, and its unfinished work goes on."""

import csv
import json
import shutil
from collections import Counter

import pytest

from tests.fake import Reply, ballot
from tests.support import ROOT

RELEASED = ROOT / "tests/data/released"
FOLDERS = sorted(folder.name for folder in RELEASED.iterdir() if folder.is_dir())


@pytest.fixture
def release(request, tmp_path):
    """Puts its store where the engine will look, so it comes first among a test's fixtures."""
    folder = RELEASED / getattr(request, "param", "8dc1c81")
    (tmp_path / "home").mkdir()
    shutil.copy(folder / "consensus.db", tmp_path / "home")
    return folder


def changes(old, new, path=""):
    """Later versions may add fields, word their sentences differently, and learn otherwise."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            if not name.endswith(("sentence", "earned")):
                yield from changes(value, new.get(name, "is gone"), f"{path}.{name}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from changes(*pair, f"{path}.{index}")
    elif old != new:
        yield path, old, new


@pytest.mark.parametrize("release", FOLDERS, indirect=True)
def test_what_a_release_stored_opens_whole(release, user, command):
    for export in release.glob("*.json"):
        record = json.loads(export.read_bytes())
        assert list(changes(record, user.record(record["id"]))) == []
    modes = {user.record(run["id"])["mode"] for run in user.get("runs")["runs"]}
    assert modes == {"vote", "council", "board", "desk", "parallel"}
    library = user.get("library")
    assert all(library[shelf] for shelf in ("members", "prompts", "own_packs"))
    assert user.get("tasks")["tasks"] and user.get("batches")["batches"][0]["done"]
    assert "already here" in command("packs", "import", release / "pack.yaml").stdout


@pytest.mark.parametrize("folder", FOLDERS)
def test_what_a_release_exported_imports_whole(folder, user, command):
    for export in (RELEASED / folder).glob("*.json"):
        record = json.loads(export.read_bytes())
        copy = user.post("runs/import", 201, **record)["id"]
        assert list(changes(record | {"id": copy}, user.record(copy))) == []
    assert command("packs", "import", RELEASED / folder / "pack.yaml").exit_code == 0
    assert len(user.get("library")["own_packs"]) == 1


def test_every_stored_record_keeps_its_fields(release, user, fake):
    records = [json.loads(line) for line in (release / "records.jsonl").read_bytes().splitlines()]
    assert [c for old in records for c in changes(old, user.record(old["id"]), old["id"])] == []
    (member,), (task,) = user.get("library")["members"], user.get("tasks")["tasks"]
    assert (member["name"], member["mission"]) == ("Ada", "Check the sums.")
    assert (task["plan"]["council"], task["points"][0]["verdict"]) == ("Trio", "AGREE")
    assert len(records) == 11 and fake.calls == []


def test_a_half_done_batch_resumes_with_no_finished_call_repeated(release, command, fake, tmp_path):
    def number_in(seen):
        return int(seen.prompt.splitlines()[-1].split()[1])

    fake.script = lambda seen: Reply(ballot("DISAGREE" if number_in(seen) % 2 else "AGREE"))
    result = command("batch", release / "claims.csv", "--council=Trio", "--out=out.csv")
    assert result.exit_code == 0 and "16 right, 0 wrong" in result.stdout
    cut_off = [(n, "xai") for n in range(6, 14)]
    not_begun = [(n, route) for n in (14, 15, 16) for route in ("anthropic", "openai", "xai")]
    assert Counter((number_in(s), s.route) for s in fake.calls) == Counter(cut_off + not_begun)
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["id"], row["run"]) for row in rows] == [
        (f"r{n}", f"a910c2fda577-{n}") for n in range(1, 17)
    ]
