"""The pages. Each is the same shell with its own script."""

import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, current_app, render_template

from consensus.modes import MODES
from consensus.modes.mode import Mode

blueprint = Blueprint("pages", __name__)
_TRAITS = ("votes", "chaired", "chairs_one", "addressable")


@blueprint.get("/")
@blueprint.get("/runs/<run_id>")
def ask(run_id: str | None = None) -> str:
    return other("ask")


@blueprint.get("/<any(history, office, fame, tasks, settings):page>")
def other(page: str) -> str:
    return render_template("page.html", page=page, modes=_modes(), scripts=_scripts())


@blueprint.get("/static/edition-<edition>/<path:file>")
def script(edition: str, file: str) -> Response:
    response = current_app.send_static_file(file)
    response.headers["Cache-Control"] = "private, max-age=31536000, immutable"
    return response


def _modes() -> dict[str, dict[str, Any]]:
    """All that the page knows of them."""

    def shown(mode: Mode) -> dict[str, Any]:
        traits = {name: getattr(mode, name) for name in _TRAITS}
        return asdict(mode.about) | traits | {"options": list(mode.options.model_fields)}

    return {name: shown(mode) for name, mode in MODES.items()}


def _scripts() -> str:
    """An address that changes with them, so that a browser need not ask about each module again."""
    files = map(Path.stat, Path(current_app.root_path, "static").rglob("*.js"))
    stamps = sorted((file.st_mtime_ns, file.st_size) for file in files)
    return f"/static/edition-{zlib.crc32(repr(stamps).encode()):x}"
