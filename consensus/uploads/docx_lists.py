"""Word's automatic numbers. A file holds only the rules for them, yet its text cites them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from consensus.uploads.notation import spelled


def child(node: Any, *path: str) -> Any:
    for tag in path:
        node = None if node is None else next(node.iterchildren(f"{{*}}{tag}"), None)
    return node


def value(node: Any, *path: str, name: str = "val") -> str | None:
    found = () if (node := child(node, *path)) is None else node.items()
    return next((text for key, text in found if key.endswith(f"}}{name}")), None)


class Styles:
    def __init__(self, styles: Iterable[Any]) -> None:
        self._styles = {value(style, name="styleId"): style for style in styles}

    def inherited(self, name: str | None, *path: str) -> Iterator[Any]:
        """What a style says at this path, then what the styles that it is based on say."""
        for _ in range(20):  # they can form a circle
            if name is None or (style := self._styles.get(name)) is None:
                return
            yield child(style, *path)
            name = value(style, "basedOn")


class Lists:
    def __init__(self, numbering: Iterable[Any], styles: Styles) -> None:
        self._styles = styles
        self._lists = {value(node, name="numId"): node for node in numbering}
        self._schemes = {value(node, name="abstractNumId"): node for node in numbering}
        self._levels: dict[str, dict[int, Any]] = {}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def label(self, paragraph: Any) -> str:
        """Counts the paragraph, so each is to be given once, in order."""
        if (own := child(paragraph, "pPr")) is None:
            return ""
        rules = [child(own, "numPr"), *self._styles.inherited(value(own, "pStyle"), "pPr", "numPr")]
        name, place = (
            next(filter(None, (value(rule, key) for rule in rules)), "0")
            for key in ("numId", "ilvl")
        )
        if name not in self._lists or (depth := int(place)) not in (levels := self._of(name)):
            return ""
        counts = self._counts.setdefault(self._scheme(name), {})
        for deeper in [
            n for n in counts if n > depth and value(levels.get(n), "lvlRestart") != "0"
        ]:
            del counts[deeper]
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above)))
        counts[depth] = counts[depth] + 1 if depth in counts else _start(levels[depth])
        if (name, depth) not in self._begun:
            self._begun.add((name, depth))
            restart = value(_by_depth(self._lists[name], "lvlOverride").get(depth), "startOverride")
            counts[depth] = int(restart or counts[depth])

        def number(mark: re.Match[str]) -> str:
            at, legal = int(mark[1]) - 1, child(levels[depth], "isLgl") is not None
            return spelled(counts.get(at, 1), "" if legal else value(levels.get(at), "numFmt"))

        bullet = value(levels[depth], "numFmt") == "bullet"
        label = "-" if bullet else re.sub(r"%(\d)", number, value(levels[depth], "lvlText") or "")
        return label and f"{'  ' * depth}{label} "

    def _scheme(self, name: str) -> str | None:
        """Lists that share a scheme count on from one another. A list style may hold it."""
        scheme = value(self._lists[name], "abstractNumId")
        linked = self._styles.inherited(value(self._schemes.get(scheme), "numStyleLink"), "pPr")
        holder = self._lists.get(value(next(linked, None), "numPr", "numId") or "0")
        return value(holder, "abstractNumId") or scheme

    def _of(self, name: str) -> dict[int, Any]:
        if name not in self._levels:
            levels = _by_depth(self._schemes.get(self._scheme(name)), "lvl")
            self._levels[name] = levels | _by_depth(self._lists[name], "lvlOverride/{*}lvl")
        return self._levels[name]


def _by_depth(node: Any, path: str) -> dict[int, Any]:
    found = () if node is None else node.iterfind(f"{{*}}{path}")
    return {depth: each for each in found if (depth := int(value(each, name="ilvl") or 0)) < 9}


def _start(level: Any) -> int:
    return int(value(level, "start") or 0)
