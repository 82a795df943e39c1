"""The JSON in a model's reply, mended where it is slightly broken."""

import json
from typing import Any

_LONGEST_REPLY = 100_000
_LONGEST_TO_MEND = 20_000  # mending is not linear in the worst case


def json_in(reply: str) -> Any:
    import json_repair

    text = reply[reply.find("{") : reply.rfind("}") + 1]
    if len(text) > _LONGEST_REPLY:
        return None
    try:
        return json_repair.loads(text) if len(text) <= _LONGEST_TO_MEND else json.loads(text)
    except ValueError, RecursionError:
        return None


def items_in(holder: Any, name: str) -> list[Any]:
    """Mending gives a list where a reply holds several objects, and then the last one counts."""
    holders = reversed(holder) if isinstance(holder, list) else [holder]
    items = next((h[name] for h in holders if isinstance(h, dict) and name in h), None)
    return items if isinstance(items, list) else []


def objects_in(holder: Any, name: str) -> list[dict[str, Any]]:
    return [item for item in items_in(holder, name) if isinstance(item, dict)]


def text_in(holder: dict[str, Any], name: str) -> str:
    value = holder.get(name)
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else ""


def word_in(holder: dict[str, Any], name: str) -> str:
    return str(holder.get(name)).strip().lower()
