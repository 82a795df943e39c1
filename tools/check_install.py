"""Installs the committed tree from a wheel and from a git URL, and uses it outside the checkout."""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import requests

from tests.checks.support import checking
from tests.fake import COURT, Fake
from tests.support import ROOT, bare_environ

PACKAGED = ("app.py", "consensus", "llm_providers", "static", "templates")


def run(*command: object) -> str:
    return subprocess.check_output([str(part) for part in command], text=True)


def build_wheel(scratch: Path) -> Path:
    """By way of the sdist, so that both are checked."""
    run("git", "clone", "--quiet", ROOT, scratch / "clone")
    run(sys.executable, "-m", "build", "--quiet", "--outdir", scratch, scratch / "clone")
    (wheel,) = scratch.glob("*.whl")
    shipped = {name.removeprefix("consensus_app/") for name in zipfile.ZipFile(wheel).namelist()}
    missing = set(run("git", "-C", scratch / "clone", "ls-files", *PACKAGED).split()) - shipped
    assert not missing, f"The wheel lacks {sorted(missing)}"
    return wheel


def hold_a_vote(program: Path, folder: Path) -> None:
    fake = Fake()
    environ = bare_environ() | fake.environ(*COURT) | {"CONSENSUS_HOME": str(folder)}
    command = [str(program), "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=environ, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[3].decode()
            for asset in re.findall(r'"(/static/[^"]+)"', requests.get(url).text):
                requests.get(url + asset).raise_for_status()
            assert "d3js.org" in requests.get(f"{url}/static/vendor/d3.js").text
            run_id = requests.post(f"{url}/api/runs", json={"question": "Is it?"}).json()["id"]
            requests.get(f"{url}/api/runs/{run_id}/events")
            seats = requests.get(f"{url}/api/runs/{run_id}").json()["seats"]
            assert [seat["vote"] for seat in seats] == ["AGREE"] * 12
        finally:
            server.terminate()


def check_and_label(program: Path, folder: Path) -> None:
    fake = Fake()
    fake.script = checking()
    environ = (
        bare_environ() | fake.environ("xai") | {"CONSENSUS_HOME": tempfile.mkdtemp(dir=folder)}
    )

    def command(*words: object) -> bytes:
        return subprocess.check_output([program, *map(str, words)], cwd=folder, env=environ)

    checked = json.loads(command("check", ROOT / "examples/draft.md", "--yes", "--json"))
    assert checked["counts"] == {"holds": 5}, checked["outcome"]
    assert b"4 of 4" in command("batch", ROOT / "examples/claims.csv", "--yes", "--out=out.xlsx")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        run(sys.executable, "-m", "venv", scratch / "venv")
        pip = scratch / "venv/bin/pip"
        for name, source in (("a wheel", build_wheel(scratch)), ("git", f"git+{ROOT.as_uri()}")):
            run(pip, "install", "--quiet", "--no-compile", source)
            hold_a_vote(pip.with_name("consensus"), scratch)
            check_and_label(pip.with_name("consensus"), scratch)
            run(pip, "uninstall", "--quiet", "--yes", "consensus-tree")
            print(f"Installed from {name}, it serves D3, and runs a vote, a check and a table.")
