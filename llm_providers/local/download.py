"""Fetches a model from Hugging Face, when the user asks for it."""

import io
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from llm_providers.contract import Endpoint
from llm_providers.errors import ProviderError
from llm_providers.local import library

Progress = Callable[[Literal["downloading", "converting"], float], None]
_PARTS = {"config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"}


def fetch(endpoint: Endpoint, model: str, progress: Progress) -> None:
    """Installs one of the recipes, or `owner/repository[:quantisation]` holding GGUF files."""
    target = library.file_of(endpoint.models_folder, model)
    if target.exists():
        return
    if endpoint.offline:
        raise ProviderError("offline", "Offline mode is on, so nothing can be downloaded")
    library.require_runtime()
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    # The originals go in a folder of our own: the user's shared cache is never deleted from, and
    # the files that an interrupted download did finish are still there next time.
    originals = target.with_suffix(".parts")
    try:
        originals.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                _build(model, originals, library.eyes_of(target), progress).replace(target)
            shutil.rmtree(originals, ignore_errors=True)
    except ProviderError:
        raise
    except RepositoryNotFoundError, HFValidationError:
        raise ProviderError("model", f"Hugging Face has no public repository {model}") from None
    except Exception as error:  # the hub raises OSError, RuntimeError and its HTTP client's own
        raise ProviderError("connection", f"{model} could not be fetched: {error}") from None


def _build(model: str, originals: Path, eyes: Path, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files
    from tqdm import tqdm

    repository, _, quantisation = model.partition(":")
    recipe = library.RECIPES.get(model)
    if recipe and not any(originals.iterdir()):
        _require_room(originals, recipe.download_bytes + recipe.kept_bytes)
    names = list_repo_files(repository)
    if recipe:
        names = [n for n in names if n in _PARTS or (n.endswith(".safetensors") and "/" not in n)]
    else:
        names = [_choose_gguf(repository, names, quantisation)]
    done = 0

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(total=kwargs.get("total"), file=io.StringIO(), mininterval=0.2)

        def update_transfer(self, *args: Any, **kwargs: Any) -> None:
            """Without these two, the hub adds a second bar, for the bytes on the wire."""

        set_transfer_postfix_str = update_transfer

        def display(self, *args: Any, **kwargs: Any) -> None:
            total = recipe.download_bytes if recipe else self.total
            progress("downloading", min(1.0, (done + self.n) / total) if total else 0.0)

    for name in names:
        file = Path(hf_hub_download(repository, name, local_dir=originals, tqdm_class=Bar))
        done += file.stat().st_size
    if recipe:
        from llm_providers.local.convert import convert
        from llm_providers.local.convert_eyes import convert_eyes

        file = originals / "converted.gguf"
        convert_eyes(originals, eyes)
        convert(originals, file, recipe, lambda share: progress("converting", share))
    return file


def _require_room(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        sizes = f"{needed / 1e9:.1f} GB of disk for a while, and {free / 1e9:.1f} GB is free"
        raise ProviderError("model", f"This model needs {sizes}")


def _choose_gguf(repository: str, names: list[str], quantisation: str) -> str:
    whole = [n for n in names if n.endswith(".gguf") and "-of-" not in n and "mmproj" not in n]
    for wanted in [quantisation] if quantisation else ["Q4_K_M", "Q4_0", "Q8_0", ""]:
        if matches := [name for name in whole if wanted.lower() in name.lower()]:
            return min(matches, key=len)
    raise ProviderError("model", f"{repository} has no single-file {quantisation} GGUF model")
