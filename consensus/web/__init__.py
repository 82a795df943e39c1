"""The Flask app: one blueprint for each subject."""

from pathlib import Path

from flask import Flask, Response, jsonify, render_template, request
from werkzeug.exceptions import HTTPException, InternalServerError

from consensus.base.refusal import MOST_FILE_BYTES, Refusal
from consensus.engine import Engine
from consensus.web import (
    batches,
    chat,
    checks,
    fame,
    guard,
    library,
    material,
    openapi,
    pages,
    runs,
    settings,
    streams,
    tasks,
)

SUBJECTS = (runs, material, streams, settings, library, fame, tasks, batches, checks, chat, openapi)
_FORM_OVERHEAD = 100_000


def create_app(engine: Engine, root: Path) -> Flask:
    """`root` is the folder that holds `templates` and `static`."""
    app = Flask("consensus", root_path=str(root))
    app.config["MAX_CONTENT_LENGTH"] = MOST_FILE_BYTES + _FORM_OVERHEAD
    app.jinja_env.policies["json.dumps_kwargs"] = {"sort_keys": False}  # menus keep their order
    app.extensions["engine"] = engine
    guard.install(app, engine.settings().token, engine.database)
    app.register_blueprint(pages.blueprint)
    for subject in SUBJECTS:
        app.register_blueprint(subject.api)
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(HTTPException, _http_error)
    return app


def _refused(refusal: Refusal) -> tuple[Response, int]:
    if not guard.is_api_call() and "text/html" in request.accept_mimetypes.values():
        return Response(render_template("problem.html", message=refusal.message)), refusal.status
    code = {"code": refusal.code} if refusal.code else {}
    return jsonify(error={"message": refusal.message, **code}), refusal.status


def _http_error(error: HTTPException) -> tuple[Response, int]:
    messages = {
        404: f"There is nothing at {request.path}. Check the address.",
        405: f"{request.path} does not take {request.method}.",
        413: f"The request is larger than {MOST_FILE_BYTES // 10**6} MB, which is the limit.",
    }
    message = messages.get(error.code or 0, error.description or error.name)
    if isinstance(error, InternalServerError):
        message = "Consensus itself failed. The server's terminal shows the cause."
    response, status = _refused(Refusal(message, error.code or 500))
    response.headers.update((n, v) for n, v in error.get_headers() if n == "Allow")
    return response, status
