"""Gets keyless models going: the embedded council's download, and starting Ollama."""

import os
import shutil
import subprocess
import threading
import time
from typing import Literal
from urllib.parse import urlsplit

from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.config import court
from consensus.config.settings import Settings
from llm_providers import wire
from llm_providers.errors import ProviderError
from llm_providers.local import library
from llm_providers.local.download import fetch

WEAKNESS = "Small models are weak: they get easy facts wrong, and are slow on a CPU."
_START_S = 15


class Download(Data):
    """The default local models that are still missing, and how their download is going."""

    models: list[str]
    download_gb: float
    kept_gb: float
    has_runtime: bool
    weakness: str = WEAKNESS
    phase: Literal["idle", "downloading", "converting"] = "idle"
    model: str | None = None
    share: float = 0
    error: str | None = None


class Ollama(Data):
    address: str
    running: bool
    can_start: bool
    models: list[str]


def missing(settings: Settings) -> Download:
    present = library.installed(settings.endpoints["local"].models_folder)
    names = [name for model in court.EMBEDDED if (name := model.partition(":")[2]) not in present]
    return Download(
        models=names,
        download_gb=round(sum(library.RECIPES[name].download_bytes for name in names) / 1e9, 1),
        kept_gb=round(sum(library.RECIPES[name].kept_bytes for name in names) / 1e9, 1),
        has_runtime=library.has_runtime(),
    )


class Downloader:
    """The download belongs to the server, so it goes on when the tab is closed."""

    def __init__(self) -> None:
        self._progress: dict[str, object] = {}
        self._busy = threading.Lock()

    def state(self, settings: Settings) -> Download:
        return missing(settings).model_copy(update=self._progress)

    def start(self, settings: Settings) -> None:
        if self._busy.acquire(blocking=False):
            self._progress = {"phase": "downloading"}
            threading.Thread(target=self._fetch_all, args=[settings], daemon=True).start()

    def _fetch_all(self, settings: Settings) -> None:
        try:
            for model in missing(settings).models:
                self._progress = {"phase": "downloading", "model": model}
                fetch(settings.endpoints["local"], model, self._report)
            self._progress = {}
        except ProviderError as error:
            self._progress = {"error": error.cause}
        finally:
            self._busy.release()

    def _report(self, phase: str, share: float) -> None:
        self._progress = self._progress | {"phase": phase, "share": share}


def ollama(settings: Settings) -> Ollama:
    endpoint = settings.endpoints["ollama"]
    url = urlsplit(endpoint.base_url)
    try:
        models, running = [info.id for info in wire.list_models(endpoint, 2)], True
    except ProviderError:
        models, running = [], False
    here = url.hostname in ("localhost", "127.0.0.1", "::1")
    address = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
    can_start = here and not running and shutil.which("ollama") is not None
    return Ollama(address=address, running=running, can_start=can_start, models=models)


def start_ollama(settings: Settings) -> Ollama:
    state = ollama(settings)
    if state.running:
        return state
    if not state.can_start:
        raise Refusal(f"Ollama is not installed at {state.address}. Get it from ollama.com.", 409)
    keys = {name for e in settings.endpoints.values() for name in e.route.key_variables}
    environ = {name: value for name, value in os.environ.items() if name not in keys}
    environ |= {"OLLAMA_HOST": state.address} | (
        {"OLLAMA_NO_CLOUD": "1"} if settings.offline else {}
    )
    log_file = settings.home / "ollama.log"
    with log_file.open("wb") as log:
        command = [shutil.which("ollama") or "ollama", "serve"]
        server = subprocess.Popen(  # noqa: S603
            command,
            env=environ,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(target=server.wait, daemon=True).start()
    deadline = time.monotonic() + _START_S
    while server.returncode is None and time.monotonic() < deadline:
        if (state := ollama(settings)).running:
            return state
        time.sleep(0.2)
    raise Refusal(f"Ollama did not start. Its log is {log_file}.", 502)
