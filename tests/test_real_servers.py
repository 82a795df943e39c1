"""A real model, and servers that we did not write. Only the shape of a result is asserted."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import platformdirs
import pytest
import requests

from consensus.config import court
from llm_providers.contract import Endpoint
from llm_providers.local import library
from llm_providers.local.download import fetch
from llm_providers.routes import ROUTES
from tests.fake import COURT, ballot
from tests.pictures import given, lettered, plain, saved
from tests.support import ROOT, bare_environ, eventually

pytestmark = [pytest.mark.real, pytest.mark.timeout(600)]
TINY = "ibm-granite/granite-4.0-350m"
CLAIM = "Paris is the capital of France."
TEMPLATE = (
    "{{ range .Messages }}<|start_of_role|>{{ .Role }}<|end_of_role|>"
    "{{ .Content }}<|end_of_text|>\n"
    "{{ end }}<|start_of_role|>assistant<|end_of_role|>"
)


@pytest.fixture(scope="module")
def model_file():
    if not os.environ.get("CONSENSUS_TEST_MODELS"):
        pytest.skip("CONSENSUS_TEST_MODELS=1 allows a 1.2 GB download")
    folder = platformdirs.user_cache_path("consensus-tests")
    fetch(Endpoint(ROUTES["local"], "", models_folder=folder), TINY, lambda phase, share: None)
    assert not list(folder.glob("*.parts"))
    return library.file_of(folder, TINY)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def serve(port):
    started = []

    def answers(path):
        try:
            return requests.get(f"http://127.0.0.1:{port}{path}").ok
        except requests.ConnectionError:
            return False

    def start(program, *arguments, ready, **environ):
        if not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        started.append(
            subprocess.Popen([program, *map(str, arguments)], env=bare_environ() | environ, **quiet)
        )
        eventually(lambda: answers(ready), 120)
        return f"http://127.0.0.1:{port}"

    yield start
    for process in started:
        process.terminate()
        process.wait()


def assert_voted(record):
    for seat in record["seats"]:
        assert (seat["status"], seat["error"]) == ("done", None)
        assert seat["vote"] in ("AGREE", "DISAGREE", "PARTIAL", "ABSTAIN")
        assert min(len(seat["text"]), seat["input_tokens"], seat["output_tokens"]) > 0
    assert (record["status"], bool(record["verdict"])) == ("finished", True)


def test_an_embedded_model_votes_from_a_gguf_file_whose_path_is_not_recorded(
    spawn, model_file, tmp_path
):
    (tmp_path / "tiny.gguf").symlink_to(model_file)
    output, errors = spawn(
        "ask", CLAIM, "--seat", f"local:{tmp_path}/tiny.gguf", "--json"
    ).communicate()
    record = json.loads(output)
    assert_voted(record)
    assert (record["seats"][0]["confidence"], record["cost_usd"], errors) == (None, 0, "")
    assert str(tmp_path) not in output


def test_a_real_model_reads_a_picture(spawn, model_file, tmp_path):
    seer, home = "HuggingFaceTB/SmolVLM-256M-Instruct", tmp_path / "home"
    fetch(Endpoint(ROUTES["local"], "", models_folder=model_file.parent), seer, lambda *_: None)
    home.mkdir()
    (home / "models").symlink_to(model_file.parent)
    (tmp_path / "a.png").write_bytes(saved(lettered("73", size=(400, 250))))
    seats = [f"--seat=local:{model}" for model in (seer, TINY)]
    asked = ["What number is in the picture?", "--mode=parallel", "--max-tokens=40", "--json"]
    record = json.loads(spawn("ask", *asked, "--file=a.png", *seats).communicate()[0])
    assert ["73" in seat["text"] for seat in record["seats"]] == [True]
    assert record["unseated"] == [{"model": f"local:{TINY}", "why": "can't see pictures"}]


def test_ollama_is_found_votes_and_refuses_rather_than_cuts(
    serve, port, model_file, user, only, environ, tmp_path
):
    variables = {
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(tmp_path),
        "OLLAMA_NO_CLOUD": "1",
        "HOME": str(tmp_path),
    }
    url = serve("ollama", "serve", ready="/api/tags", **variables)
    shutil.copy(model_file, tmp_path / "tiny.gguf")
    Path(tmp_path, "Modelfile").write_text(f'FROM ./tiny.gguf\nTEMPLATE """{TEMPLATE}"""')
    subprocess.run(
        ["ollama", "create", "tiny"],
        cwd=tmp_path,
        env=bare_environ() | variables,
        check=True,
        capture_output=True,
    )
    only()
    environ["OLLAMA_BASE_URL"] = f"{url}/v1"
    record = user.ask(CLAIM, temperature=0)
    assert [seat["model"] for seat in record["seats"]] == ["ollama:tiny:latest"]
    assert_voted(record)
    assert "can't see pictures" in user.refused(images=given(plain()))
    too_long = user.ask("word " * 40_000, max_tokens=5)["seats"][0]
    assert too_long["error"]["kind"] == "too_long", too_long


def test_llama_server_streams_to_three_adapters(serve, port, model_file, user, environ):
    url = serve(
        "llama-server",
        "-m",
        model_file,
        "--port",
        port,
        "--threads",
        1,
        "-c",
        4096,
        "--offline",
        "--no-webui",
        ready="/health",
    )
    environ |= {
        "CUSTOM_BASE_URL": f"{url}/v1",
        "ANTHROPIC_BASE_URL": url,
        "XAI_BASE_URL": f"{url}/v1",
    }
    record = user.ask(CLAIM, seats=["custom:tiny", "anthropic:tiny", "xai:tiny"], max_tokens=150)
    for seat in record["seats"]:
        # Unconstrained, a model this small may fail at the ballot, but never at the wire.
        assert seat["vote"] or seat["error"]["kind"] in ("unreadable", "truncated"), seat
        assert min(len(seat["text"]), seat["input_tokens"], seat["output_tokens"]) > 0


def test_the_whole_court_votes_through_aimock(serve, port, user, environ, tmp_path):
    fixtures = [{"match": {}, "response": {"content": ballot("DISAGREE")}}]
    (tmp_path / "fixtures.json").write_text(json.dumps({"fixtures": fixtures}))
    url = serve(
        str(ROOT / "node_modules/.bin/llmock"),
        "-p",
        port,
        "-f",
        tmp_path / "fixtures.json",
        ready="/health",
    )
    for route in COURT:
        environ[f"{route.upper()}_BASE_URL"] = url + "/v1" * (ROUTES[route].wire == "responses")
    record = user.ask()
    assert [(seat["vote"], seat["error"]) for seat in record["seats"]] == [
        ("DISAGREE", None)
    ] * len(court.SEATS)
