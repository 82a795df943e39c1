"""Fills the prompt templates. Each package keeps its own, in a folder named `templates`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2

from llm_providers.messages import Attachment, Message, Words
from llm_providers.tokens import tokens_in

_FOLDERS = {file.parent for file in Path(__file__).parent.parent.glob("**/templates/*.jinja")}
_TEMPLATES = jinja2.Environment(  # noqa: S701 (prompts are not HTML)
    loader=jinja2.FileSystemLoader(sorted(_FOLDERS)),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


@dataclass(frozen=True)
class Prompt:
    system: str
    message: Message
    grammar: str | None = None
    schema: Mapping[str, Any] | None = None

    @property
    def tokens(self) -> int:
        return tokens_in(self.system) + tokens_in(self.message.text) + 10

    def followed_by(self, more: Prompt) -> Prompt:
        return replace(self, message=Message("user", self.message.parts + more.message.parts))


def render(name: str, **values: Any) -> Prompt:
    """A template's body is the user's words.

    It may set `system`, `documents` to attach before those words, `grammar` and `schema`.
    """
    module = _TEMPLATES.get_template(f"{name}.jinja").make_module(values)
    attached = [Attachment(each.name, each.text) for each in getattr(module, "documents", ())]
    return Prompt(
        system=getattr(module, "system", "").strip(),
        message=Message("user", (*attached, Words(str(module).strip()))),
        grammar=getattr(module, "grammar", None),
        schema=getattr(module, "schema", None),
    )
