"""The pages. Each is the same shell with its own script."""

import zlib
from pathlib import Path

from flask import Blueprint, Response, current_app, render_template

from consensus.modes import MODES

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
@blueprint.get("/runs/<run_id>")
def ask(run_id: str | None = None) -> str:
    return other("ask")


@blueprint.get("/checks/<check_id>")
def check(check_id: str) -> str:
    return other("check")


@blueprint.get("/tables/<batch_id>")
def table(batch_id: str) -> str:
    return other("tables")


@blueprint.get("/<any(check, tables, history, office, fame, spending, tasks, settings):page>")
def other(page: str) -> str:
    modes = {name: mode.for_the_page for name, mode in MODES.items()}
    return render_template("page.html", page=page, modes=modes, scripts=_scripts())


@blueprint.get("/static/edition-<edition>/<path:file>")
def script(edition: str, file: str) -> Response:
    response = current_app.send_static_file(file)
    response.headers["Cache-Control"] = "private, max-age=31536000, immutable"
    return response


def _scripts() -> str:
    """An address that changes with them, so that a browser need not ask about each module again."""
    files = map(Path.stat, Path(current_app.root_path, "static").rglob("*.js"))
    stamps = sorted((file.st_mtime_ns, file.st_size) for file in files)
    return f"/static/edition-{zlib.crc32(repr(stamps).encode()):x}"
