"""What a release stored opens whole, and its unfinished work goes on."""

import csv
import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest
import sqlalchemy as sa
from alembic.command import upgrade
from alembic.config import Config

from tests.fake import Reply, ballot
from tests.support import ROOT, bare_environ, votes

pytestmark = pytest.mark.both_stores
RELEASED = ROOT / "tests/data/released"
FOLDERS = sorted(folder.name for folder in RELEASED.iterdir() if folder.is_dir())
# Dies with no chance to tidy up, when all but the migration's last step has been done.
KILLED_IN_MID_MIGRATION = """
import os, sqlalchemy as sa
from consensus.api import Consensus

@sa.event.listens_for(sa.Engine, "before_cursor_execute")
def die(connection, cursor, statement, *_):
    if "DROP COLUMN stop_requested" in statement:
        os._exit(9)

Consensus()
"""


@pytest.fixture
def release(request, tmp_path, store):
    """Puts its store where the engine will look, so it comes first among a test's fixtures."""
    folder = RELEASED / getattr(request, "param", "8dc1c81")
    (tmp_path / "home").mkdir()
    file = shutil.copy(folder / "consensus.db", tmp_path / "home")
    if store:
        copy_at_its_own_version(f"sqlite:///{file}", url_of(store, tmp_path))
    return folder


def url_of(store, tmp_path):
    url = store.get("CONSENSUS_DATABASE_URL", f"sqlite:///{tmp_path}/home/consensus.db")
    return url.replace("postgresql:", "postgresql+psycopg:")


def contents(url):
    """Every table, with its rows."""
    tables = sa.MetaData()
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        tables.reflect(connection)
        return {
            table.name: [dict(row) for row in connection.execute(table.select()).mappings()]
            for table in tables.sorted_tables
        }


def copy_at_its_own_version(source, target):
    stored, alembic = contents(source), Config()
    alembic.set_main_option("script_location", "consensus.store:migrations")
    with sa.create_engine(target, poolclass=sa.NullPool).begin() as connection:
        alembic.attributes["connection"] = connection
        upgrade(alembic, stored.pop("alembic_version")[0]["version_num"])
        for name, rows in stored.items():
            if rows:
                table = sa.Table(name, sa.MetaData(), autoload_with=connection)
                connection.execute(table.insert(), rows)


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


def test_an_old_vote_can_still_be_argued(release, user, fake):
    old = user.record(json.loads((release / "vote.json").read_bytes())["id"])
    fake.script = votes("DISAGREE")
    argued = user.then(old, "argue")
    assert (argued["verdict"], len(argued["rounds"])) == ("DISAGREE", len(old["rounds"]) + 1)
    assert argued["calls"][: len(old["calls"])] == old["calls"]


def test_a_migration_that_is_killed_loses_nothing(release, store, environ, tmp_path, request):
    before = contents(url_of(store, tmp_path))
    command = [sys.executable, "-c", KILLED_IN_MID_MIGRATION]
    assert subprocess.run(command, cwd=ROOT, env=bare_environ() | environ).returncode == 9
    assert contents(url_of(store, tmp_path)) == before
    user = request.getfixturevalue("user")
    assert len([user.record(run["id"]) for run in before["runs"]]) > 10
    assert len(contents(url_of(store, tmp_path))["events"]) >= len(before["events"])
