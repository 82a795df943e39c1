"""Describes the API from its views' own annotations."""

import inspect
import re
from importlib.metadata import version
from typing import Any

from flask import Flask, Response, current_app, jsonify
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from consensus.base.schema import Data
from consensus.records.record import Record
from consensus.requests.schema import Pack
from consensus.web.exchange import Api, Signature

api = Api("openapi", __name__, url_prefix="/api")
Json = dict[str, Any]
_FILE = {
    "type": "object",
    "required": ["file"],
    "properties": {"file": {"type": "string", "format": "binary"}},
}


class Cause(Data):
    message: str


class Error(Data):
    error: Cause


@api.call("GET /openapi.json", 200, "application/json")
def openapi() -> Response:
    """This description."""
    return jsonify(describe(current_app))


@api.call("GET /schemas/record.json", 200, "application/json")
def record_schema() -> Response:
    """The JSON Schema of `consensus-run/1`."""
    return jsonify(Record.model_json_schema(mode="serialization"))


@api.call("GET /schemas/pack.json", 200, "application/json")
def pack_schema() -> Response:
    """The JSON Schema of `consensus-council/1`."""
    return jsonify(Pack.model_json_schema())


def describe(app: Flask) -> Json:
    views = [(rule, app.view_functions[rule.endpoint]) for rule in app.url_map.iter_rules()]
    views = [(rule, view) for rule, view in views if "signature" in vars(view)]
    modes: dict[str, JsonSchemaMode] = {"body": "validation", "return": "serialization"}
    used = [
        (model, mode)
        for _, view in views
        for part, mode in modes.items()
        if _is_model(model := vars(view)["signature"].hints.get(part))
    ]
    links, schemas = models_json_schema(
        [*used, (Error, "serialization")], ref_template="#/components/schemas/{model}"
    )
    paths: dict[str, Json] = {}
    for rule, view in views:
        method = min((rule.methods or set()) - {"HEAD", "OPTIONS"}).lower()
        operation = _operation(vars(view)["signature"], sorted(rule.arguments), links)
        named = {"operationId": rule.endpoint, "summary": inspect.getdoc(view) or rule.endpoint}
        paths.setdefault(re.sub(r"<(\w+)>", r"{\1}", rule.rule), {})[method] = named | operation
    token = {"type": "http", "scheme": "bearer", "description": "CONSENSUS_TOKEN, if it is set."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Consensus", "version": version("consensus-tree")},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"token": token}},
    }


def _is_model(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, BaseModel)


def _operation(signature: Signature, in_path: list[str], links: dict[Any, Json]) -> Json:
    def as_json(model: Any, mode: str) -> Json:
        return {"application/json": {"schema": links.get((model, mode), {})}}

    hints = signature.hints
    in_query = hints["query"].model_json_schema()["properties"] if "query" in hints else {}
    content: Json = {media: {} for media in signature.media}
    content = content or as_json(hints["return"], "serialization")
    operation: Json = {
        "parameters": [
            *(
                {"name": n, "in": "path", "required": True, "schema": {"type": "string"}}
                for n in in_path
            ),
            *({"name": n, "in": "query", "schema": schema} for n, schema in in_query.items()),
        ],
        "responses": {
            str(signature.status): {"description": "Done.", "content": content},
            "default": {"description": "Refused.", "content": as_json(Error, "serialization")},
        },
    }
    if "body" in hints:
        operation["requestBody"] = {"content": as_json(hints["body"], "validation")}
    if "file" in hints:
        operation["requestBody"] = {
            "required": True,
            "content": {"multipart/form-data": {"schema": _FILE}},
        }
    return operation
