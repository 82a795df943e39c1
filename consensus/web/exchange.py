"""What every view needs. A view's annotations say what it takes and gives, here and in OpenAPI."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, get_origin, get_type_hints

from flask import Blueprint, Response, current_app, request
from pydantic import BaseModel

from consensus.base.refusal import Refusal, not_json, refusing_invalid
from consensus.base.schema import Data
from consensus.engine import Engine
from consensus.report import Report


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


class Named(Data):
    id: str


@dataclass(frozen=True)
class Signature:
    hints: dict[str, Any]
    status: int
    media: tuple[str, ...]


class Api(Blueprint):
    def call[View: Callable[..., Any]](
        self, request_line: str, status: int = 200, *media: str
    ) -> Callable[[View], View]:
        """A view may take `body` and `query` as models, and `file`. It returns a model, or a
        Response of one of the `media` types."""
        method, rule = request_line.split(" ", 1)

        def decorate(view: View) -> View:
            hints = get_type_hints(view)

            @wraps(view)
            def serve(**given: Any) -> Any:
                if any("\0" in text for text in (request.path, *request.args.values())):
                    raise Refusal("The address holds a NUL character. Remove it.")
                result = view(**given | _arguments(hints))
                if not isinstance(result, BaseModel):
                    return result
                return Response(result.model_dump_json(), status, mimetype="application/json")

            vars(serve)["signature"] = Signature(hints, status, media)
            self.add_url_rule(rule, view_func=serve, methods=[method])
            return view

        return decorate


def engine() -> Engine:
    found: Engine = current_app.extensions["engine"]
    return found


def request_key() -> str | None:
    """By which a client says that a request is a repeat, and must not be paid for again."""
    return request.headers.get("Idempotency-Key")


def attachment(content: Any, media: str, name: str) -> Response:
    response = Response(content, mimetype=media)
    safe = name.encode("ascii", "ignore").decode()
    response.headers.set("Content-Disposition", "attachment", filename=safe)
    return response


def report_response(report: Report) -> Response:
    """Opened here, it is kept apart from this site, as it would be in a file."""
    policy = f"{report.policy}; sandbox allow-scripts allow-popups allow-popups-to-escape-sandbox"
    return Response(report.html, mimetype="text/html", headers={"Content-Security-Policy": policy})


def _arguments(hints: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    with refusing_invalid("The request"):
        if "query" in hints:
            found["query"] = hints["query"].model_validate(_fields(hints["query"]))
        if "body" in hints:
            found["body"] = (
                _json() if hints["body"] is Any else hints["body"].model_validate(_json())
            )
    if "file" in hints:
        if (file := request.files.get("file")) is None:
            raise Refusal("Send the file as the form field `file`.")
        found["file"] = Upload(file.filename or "", file.read())
    return found


def _fields(model: type[BaseModel]) -> dict[str, Any]:
    """From the address, or from beside an upload, where they may be of any length."""
    given = request.values if request.mimetype == "multipart/form-data" else request.args
    lists = {n for n, field in model.model_fields.items() if get_origin(field.annotation) is list}
    # A browser sends a form's line breaks as CRLF.
    texts = {name: [t.replace("\r\n", "\n") for t in all_ if t] for name, all_ in given.lists()}
    return {name: found if name in lists else found[0] for name, found in texts.items() if found}


def _json() -> Any:
    try:
        body = json.loads(request.get_data() or "{}")
        json.dumps(body, ensure_ascii=False).encode()
    except UnicodeError:
        raise Refusal("The text holds a broken character. Send it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise not_json("That", error) from None
    return body
