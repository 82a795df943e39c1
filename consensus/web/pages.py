"""The pages. Each is the same shell with its own script."""

from flask import Blueprint, render_template

from consensus.modes import MODES

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
@blueprint.get("/runs/<run_id>")
def ask(run_id: str | None = None) -> str:
    modes = [(name, mode.ABOUT) for name, mode in MODES.items()]
    return render_template("page.html", page="ask", modes=modes)


@blueprint.get("/<any(history, office, fame, tasks, settings):page>")
def other(page: str) -> str:
    return render_template("page.html", page=page)
