"""A report: one HTML file that needs no server or network, drawn by the page's own code."""

import json
import re
import secrets
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import jinja2

from consensus.engine import Engine
from consensus.modes import MODES
from consensus.records.digest import Digest
from consensus.records.record import Record
from consensus.report import bundle

_POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src data:; "
    "font-src data:; base-uri 'none'; form-action 'none'"
)
_A_PATH = re.compile(r"(?<![\w:/])(?:[A-Z]:|~)?(?:[/\\][^\s/\\'\"]+){2,}")
_MAY_BE_MATHS = re.compile(r"\$|\\[(\[]|\\begin|```(?:math|latex|tex)")
_SHORTEST_KEY = 8


class Report(NamedTuple):
    html: str
    policy: str


def of_run(engine: Engine, run_id: str, root: Path) -> Report:
    """`root` is the folder that holds `templates` and `static`."""
    this = engine.record(run_id)
    stored = {run.id for run in engine.listing.conversation(run_id)}
    records = [*(engine.record(turn.id) for turn in this.thread if turn.id in stored), this]
    has_maths = any(
        _MAY_BE_MATHS.search(call.text + call.thinking) for r in records for call in r.calls
    )
    data = {"records": _shareable(records)}
    digest = Digest.of(this).model_copy(update={"failures": []})
    plain = f"{this.question}\n\n{digest.text}" if not this.error else this.question
    return page(engine, root, "report/run.js", this.question, plain, data, has_maths=has_maths)


def _shareable(records: list[Record]) -> list[dict[str, Any]]:
    """Without the documents' text. A picture stands once, with the last turn that had it."""
    found, shown = [r.model_dump(mode="json", exclude={"thread"}) for r in records], set[str]()
    for document in (each for record in reversed(found) for each in record["documents"]):
        document["text"] = ""
        document["images"] = [i for i in document.get("images", ()) if i["data"] not in shown]
        shown |= {image["data"] for image in document["images"]}
    return found


def page(
    engine: Engine,
    root: Path,
    script: str,
    title: str,
    plain: str,
    data: Any,
    *,
    has_maths: bool = False,
) -> Report:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(root / "templates"), autoescape=True
    )
    templates.policies["json.dumps_kwargs"] = {"sort_keys": False}
    settings, nonce = engine.settings(), secrets.token_urlsafe(12)
    keys = [settings.token, *(endpoint.key for endpoint in settings.endpoints.values())]
    told = json.dumps({"title": title[:100], "plain": plain, "data": data})
    for key in keys:
        told = told.replace(key, "[key]") if key and len(key) >= _SHORTEST_KEY else told
    html = templates.get_template("report.html").render(
        **json.loads(told, object_hook=_without_paths_in_errors),
        policy=_POLICY.format(nonce),
        nonce=nonce,
        script=f"js/{script}",
        modules=bundle.modules(root / "static", f"js/{script}", with_maths=has_maths),
        styles=bundle.styles(root / "static"),
        modes={name: mode.for_the_page for name, mode in MODES.items()},
    )
    return Report(html, _POLICY.format(nonce))


def _without_paths_in_errors(fields: dict[str, Any]) -> dict[str, Any]:
    """A local server's complaint may say where a file is. The models' own words are left be."""
    causes = (
        name for name in ("message", "error", "problem", "why") if isinstance(fields.get(name), str)
    )
    return fields | {name: _without_paths(fields[name]) for name in causes}


def _without_paths(text: str) -> str:
    return _A_PATH.sub(lambda path: PurePosixPath(path[0].replace("\\", "/")).name, text)
