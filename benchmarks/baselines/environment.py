"""Other programs live in environments of their own, on the same Python as ours."""

import subprocess
import sys
from pathlib import Path

import platformdirs


def installed(name: str, *requirements: str) -> Path:
    """The folder of its programs."""
    folder = (
        platformdirs.user_cache_path("consensus-benchmarks") / f"{name}-{sys.version.split()[0]}"
    )
    if not (folder / "whole").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-qq", *requirements], check=True)
        (folder / "whole").touch()
    return folder / "bin"
