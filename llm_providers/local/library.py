"""The folder of GGUF files that the `local` route runs, and the models that it can convert."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote, unquote

from llm_providers.errors import ProviderError

CONTEXT_TOKENS = 8192


@dataclass(frozen=True)
class Recipe:
    """A repository of safetensors weights that `convert` is known to handle."""

    download_bytes: int
    kept_bytes: int
    quantisation: str
    pre_tokenizer: str


RECIPES = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": Recipe(3_425_000_000, 1_020_000_000, "Q4_0", "smollm"),
    "ibm-granite/granite-3.3-2b-instruct": Recipe(5_071_000_000, 1_480_000_000, "Q4_0", "refact"),
    "ibm-granite/granite-4.0-350m": Recipe(712_000_000, 378_000_000, "Q8_0", "dbrx"),
    "HuggingFaceTB/SmolVLM-256M-Instruct": Recipe(517_000_000, 365_000_000, "Q8_0", "smollm"),
}


def has_runtime() -> bool:
    return all(find_spec(name) for name in ("xllamacpp", "huggingface_hub", "gguf"))


def require_runtime() -> None:
    if not has_runtime():
        advice = "install Consensus with its `local` extra: pip install -r requirements.txt"
        raise ProviderError("model", f"The embedded runtime is missing; {advice}")


def require(folder: Path, model: str) -> None:
    require_runtime()
    if model not in installed(folder):
        advice = f"run `consensus local add {model}`"
        raise ProviderError("model", f"{model} is not downloaded; {advice}")


def file_of(folder: Path, model: str) -> Path:
    """Quoting keeps any name inside the folder, so a model's name is never a path."""
    return folder / f"{quote(model, safe='')}.gguf"


def eyes_of(file: Path) -> Path:
    """Where a model that sees has its picture encoder."""
    return file.with_suffix(".mmproj")


def installed(folder: Path) -> list[str]:
    return sorted(unquote(file.stem) for file in folder.glob("*.gguf") if file.exists())


def link(folder: Path, file: Path) -> str:
    """Makes the user's own GGUF file available under its name, without copying it."""
    with file.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise ProviderError("model", f"{file.name} is not a GGUF file")
    target = file_of(folder, file.stem)
    folder.mkdir(parents=True, exist_ok=True)
    if target.is_symlink():
        target.unlink()
    if not target.exists():
        target.symlink_to(file.resolve())
    elif not target.samefile(file):
        raise ProviderError("model", f"Another model is already named {file.stem}")
    return file.stem
