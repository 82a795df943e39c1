"""Fills the prompt templates. Each package keeps its own, in a folder named `templates`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2

from consensus.calls.conversation import conversation
from llm_providers.messages import Message, asked
from llm_providers.tokens import tokens_in

_FOLDERS = {file.parent for file in Path(__file__).parent.parent.glob("**/templates/*.jinja")}
_TEMPLATES = jinja2.Environment(  # noqa: S701 (prompts are not HTML)
    loader=jinja2.FileSystemLoader(sorted(_FOLDERS)),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    cache_size=-1,
)


@dataclass(frozen=True)
class Prompt:
    system: str
    messages: tuple[Message, ...]
    grammar: str | None = None
    schema: Mapping[str, Any] | None = None

    @property
    def tokens(self) -> int:
        """Without its pictures and the seat's own earlier replies, which differ by seat."""
        asked = (message.text for message in self.messages if message.role == "user")
        return tokens_in(self.system) + sum(map(tokens_in, asked)) + 10

    def followed_by(self, more: Prompt) -> Prompt:
        *before, last = self.messages
        joined = Message("user", last.parts + more.messages[-1].parts)
        return replace(self, messages=(*before, joined))


def render(name: str, **values: Any) -> Prompt:
    """A template's body is the user's words. It may set `system`, `grammar` and `schema`.

    If it sets `material` to a brief, that brief's documents and thread go before the words. The
    seat that it sets as `speaker` gets its own earlier turns.
    """
    module = _TEMPLATES.get_template(f"{name}.jinja").make_module(values)
    words, brief = str(module).strip(), getattr(module, "material", None)
    speaker = getattr(module, "speaker", None)
    return Prompt(
        system=getattr(module, "system", "").strip(),
        messages=conversation(brief, speaker, words) if brief else asked(words),
        grammar=getattr(module, "grammar", None),
        schema=getattr(module, "schema", None),
    )
