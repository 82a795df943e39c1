"""The XML inside a document that is a ZIP file."""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from lxml import etree

from consensus.uploads.reading import check_length, too_intricate

type Node = Any  # lxml has no types

_MOST_TAGS = 5_000_000
_TEXT = re.compile(rb">\s*+([^<]+)")
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
# Office's "Strict" files differ from its usual ones in these names.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/(main|math|relationships)(?=[\"'])")


class Archive:
    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self.members = set(self._zip.namelist())
        self._characters = self._tags = 0

    def read(self, member: str, *, is_prose: bool = True) -> bytes:
        """Weighs the markup first, as a small archive can hold more than is quick to parse."""
        data = self._zip.read(member)
        for found in _TEXT.finditer(data) if is_prose else ():
            self._characters += len(found[1].decode(errors="ignore")) + 1
            check_length(self._name, self._characters // 2)  # some may be deleted, or field codes
        self._tags += data.count(b"<")
        if self._tags > _MOST_TAGS:
            raise too_intricate(self._name, f"{_MOST_TAGS:,} pieces of formatting")
        return data

    def xml(self, member: str) -> Node:
        usual = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/\2", self.read(member))
        return parsed(usual, _PARSER)

    def links(self, member: str) -> dict[str, tuple[str, str]]:
        """The parts that an Office part refers to: for each id, its kind and its member."""
        folder, file = posixpath.split(member)
        if (listing := posixpath.join(folder, "_rels", f"{file}.rels")) not in self.members:
            return {}
        return {
            link.get("Id"): (link.get("Type").rpartition("/")[2], target)
            for link in self.xml(listing)
            if (target := beside(member, link.get("Target"))) in self.members
        }

    def linked(self, member: str, *kinds: str) -> list[tuple[str, str]]:
        found = dict.fromkeys(self.links(member).values())
        return [link for kind in kinds for link in found if link[0] == kind]


def parsed(data: bytes, parser: Any) -> Node:
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        raise


def beside(member: str, link: str) -> str:
    """The member that a link in another one names."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(member), unquote(link))).lstrip("/")


def packed(members: Mapping[str, Node]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, root in members.items():
            archive.writestr(name, etree.tostring(root, encoding="utf-8"))
    return buffer.getvalue()


def tag(node: Node) -> str:
    return str(node.tag).rpartition("}")[2]


def lift(node: Node, out_of: tuple[str, ...]) -> None:
    """Splits the elements around a node, so that it stands between their halves."""
    while tag(parent := node.getparent()) in out_of:
        rest = parent.makeelement(parent.tag, parent.attrib)
        rest.text, rest.tail = node.tail, parent.tail
        node.tail = parent.tail = None
        rest.extend(list(node.itersiblings()))
        parent.addnext(rest)
        parent.addnext(node)
