"""Councils as files."""

import json
import re
from pathlib import PurePath
from typing import Any

import yaml

from consensus.base.refusal import Refusal, check_file_size, not_json, refusing_invalid
from consensus.base.text import decode
from consensus.requests.schema import Pack

_MOST_BYTES = 2_000_000
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
# Copying from a web page leaves no-break spaces where YAML needs plain ones.
_LAYOUT = re.compile(r"^[ \xa0-]*(?:\w+\xa0*:\xa0*)?", re.MULTILINE)


class _Loader(yaml.SafeLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        """Values stay text, for the schema to read: `name: 2024` and `title: No` are names."""
        tag = super().resolve(kind, value, implicit)
        guessed = tag.endswith((":bool", ":int", ":float", ":timestamp"))
        return self.DEFAULT_SCALAR_TAG if guessed else tag

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """PyYAML would keep the last of two equal keys without a word."""
        self.flatten_mapping(node)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def compose_node(self, parent: Any, index: Any) -> Any:
        """An alias can refer to itself, or make a small file huge."""
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(
                problem="aliases (*name) are not allowed", problem_mark=self.get_mark()
            )
        return super().compose_node(parent, index)


def read_pack(name: str, data: bytes) -> Pack:
    """A file with no `name` takes its own."""
    fields = load(name, data)
    if not isinstance(fields, dict):
        raise Refusal(f"{name} is not a council. It needs fields such as `mode` and `seats`.")
    fields = _tidied(name, fields)
    if isinstance(seats := fields.get("seats"), list):
        fields["seats"] = [_tidied(name, s) if isinstance(s, dict) else s for s in seats]
    if re.fullmatch(r"consensus-council/(?!1$)\d+", found := str(fields.get("format"))):
        raise Refusal(f"{name} has the format {found}, from a newer Consensus. Upgrade this one.")
    with refusing_invalid(name):
        return Pack.model_validate({"name": PurePath(name).stem[:80]} | fields)


def load(name: str, data: bytes) -> Any:
    """YAML or JSON."""
    check_file_size(name, data, _MOST_BYTES)
    text = _FENCE.sub("", decode(data, name))
    try:
        if name.lower().endswith(".json"):  # YAML would reject its tabs
            return json.loads(text, object_pairs_hook=lambda pairs: _once_each(name, pairs))
        text = _LAYOUT.sub(lambda layout: layout[0].replace("\xa0", " "), text)
        return yaml.load(text, _Loader)  # noqa: S506 (it is a SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        why = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else error.problem
        raise Refusal(f"{name} is not valid YAML: line {line}: {why}.") from None
    except json.JSONDecodeError as error:
        raise not_json(name, error) from None
    except RecursionError:
        raise Refusal(f"{name} is nested too deeply.") from None
    except (ValueError, yaml.YAMLError) as error:
        raise Refusal(f"{name} could not be read: {error}.") from None


def _tidied(name: str, fields: dict[Any, Any]) -> dict[str, Any]:
    """`Budget USD` is `budget_usd`, and a field left blank is a field left out."""
    filled = ((str(key).strip().lower(), item) for key, item in fields.items() if item is not None)
    return _once_each(name, [(re.sub("[ -]", "_", key), item) for key, item in filled])


def _once_each(name: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {}
    for key, item in pairs:
        if key in fields:
            raise Refusal(f"In {name}, '{key}' is given twice. Delete one.")
        fields[key] = item
    return fields
