"""What a seat has found a question to be."""

from typing import Literal

from pydantic import ValidationError

from consensus.base.options import Line, Options
from consensus.base.schema import Data
from consensus.reading.json_reply import json_in, text_in, word_in


class Understanding(Data):
    kind: Literal["understanding"] = "understanding"
    form: Literal["claim", "choice", "number", "several", "open"]
    options: Options = []
    unit: Line | None = None

    @property
    def can_be_voted_on(self) -> bool:
        return self.form not in ("several", "open")


def read_understanding(reply: str) -> Understanding | None:
    found = json_in(reply)
    if not isinstance(found, dict):
        return None
    form = word_in(found, "form")
    fields: dict[str, object] = {
        "form": form,
        "options": found.get("options") if form == "choice" else [],
        "unit": text_in(found, "unit") or None if form == "number" else None,
    }
    try:
        understood = Understanding.model_validate(fields)
    except ValidationError:
        return None
    return understood if understood.options or form != "choice" else None
