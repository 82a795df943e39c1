"""A web page: all of its text, and nothing that it links to."""

import re
from collections.abc import Callable

from lxml import etree, html

from consensus.base.text import decode
from consensus.uploads import pandoc
from consensus.uploads.archive import Node, parsed
from consensus.uploads.reading import DOCUMENT, Reading, check_length, with_notes

_UNSEEN = ("title", "script", "style", "template", "svg", "rt", "rp", "datalist", "annotation")
_LOOKS = {
    "sup": re.compile(r"vertical-align: *super|position: *relative;\s*top: *-0?\.[3-6]\d*em"),
    "sub": re.compile(r"vertical-align: *sub|position: *relative;\s*top: *0?\.[2-4]\d*em"),
    "del": re.compile(r"text-decoration[\w-]*:[^;]{0,50}line-through"),
}
_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_CLASS = re.compile(r"\s*\w*\.([\w-]+)\s*")
# Pandoc keeps only `main` where there is one, and runs the others' texts together.
_DIVISIONS = ("main", "form", "fieldset", "legend", "details", "summary", "dialog", "textarea")
_ATTRIBUTES = ("colspan", "rowspan", "start", "type")


def read(name: str, data: bytes) -> Reading:
    return convert(name, [decode(data, name)])


def convert(
    name: str, pages: list[str], css: str = "", prune: Callable[[Node], None] = lambda root: None
) -> Reading:
    bodies, size = [], 0
    for root in (_tree(page) for page in pages):
        own_css = "".join(style.text or "" for style in root.iter("style"))
        etree.strip_elements(root, *_UNSEEN, with_tail=False)
        prune(root)
        size += len(" ".join(root.text_content().split()))
        check_length(name, size // 2)  # some may be the options of a menu
        _prepare(root, css + own_css)
        bodies.append(html.tostring(root, encoding="utf-8"))
    return with_notes(pandoc.convert(b"".join(bodies), "html"))


def _tree(page: str) -> Node:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    # Browsers show what comes after the end tags, where the parser would stop.
    root = parsed(f"{_END.sub('', page)}<p>".encode(), parser)
    if parser.error_log.filter_from_fatals():  # past some depth it gives up, without raising
        raise RecursionError
    return root


def _prepare(root: Node, css: str) -> None:
    classes = _classes(css)
    for node in list(root.iter(etree.Element)):
        if node.tag == "math" or next(node.iterancestors("math"), None) is not None:
            continue
        if (text := _in_words(node)) is not None:
            node.clear(keep_tail=True)
            node.tag, node.text = "span", text
        style = " ".join([node.get("style", ""), *(classes.get(c, "") for c in node.classes)])
        if node.tag == "button":
            node.tail = f" {node.tail or ''}"
        if node.tag in ("span", "font", "a", "button"):
            node.tag = next((look for look in _LOOKS if _LOOKS[look].search(style)), "span")
        elif node.tag in (*_DIVISIONS, "html", "head", "body"):
            node.tag = "div"
        # Without them pandoc follows no address, and takes no note out of its place.
        for attribute in set(node.attrib).difference(_ATTRIBUTES):
            del node.attrib[attribute]
    etree.strip_tags(root, "span", "b", "i", "u", "em", "strong")  # pandoc is slow on them


def _classes(css: str) -> dict[str, str]:
    """What each class declares. Word processors raise a figure by giving it one."""
    declared: dict[str, str] = {}
    for rule in css.split("}"):
        selectors, _, declarations = rule.rpartition("{")
        if any(look.search(declarations) for look in _LOOKS.values()):
            for found in filter(None, map(_CLASS.fullmatch, selectors.split(","))):
                declared[found[1]] = declarations
    return declared


def _in_words(node: Node) -> str | None:
    """What a picture, a frame or a form's field shows."""
    match node.tag, node.get("type", "").lower():
        case "img", _:
            return f"[picture: {alt}]" if (alt := node.get("alt", "").strip()) else ""
        case "iframe" | "frame", _:
            return DOCUMENT
        case "input", "checkbox" | "radio":
            return "☒" if "checked" in node.attrib else "☐"
        case "input", kind:
            return "" if kind in ("hidden", "password") else f" {node.get('value', '')} "
        case "select", _:
            chosen = node.findall(".//option[@selected]") or node.findall(".//option")[:1]
            return f" {', '.join(option.text_content() for option in chosen)} "
    return None
