"""Fills the prompt templates in `data/prompts`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jinja2

from llm_providers.tokens import tokens_in

_TEMPLATES = jinja2.Environment(  # noqa: S701 (prompts are not HTML)
    loader=jinja2.PackageLoader(__package__, "data/prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    grammar: str | None = None
    schema: Mapping[str, Any] | None = None

    @property
    def tokens(self) -> int:
        return tokens_in(self.system) + tokens_in(self.user) + 10


def render(name: str, **values: Any) -> Prompt:
    """A template sets `system`, and may set `grammar` and `schema`; its body is the user's turn."""
    module = _TEMPLATES.get_template(f"{name}.jinja").make_module(values)
    return Prompt(
        system=getattr(module, "system", "").strip(),
        user=str(module).strip(),
        grammar=getattr(module, "grammar", None),
        schema=getattr(module, "schema", None),
    )
