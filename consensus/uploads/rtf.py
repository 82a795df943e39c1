"""An RTF file, cut down to what pandoc reads whole.

Left to itself, pandoc garbles other alphabets and emoji, renumbers lists, and drops some notes.
"""

import re
from array import array
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise, repeat

from consensus.uploads import pandoc
from consensus.uploads.notation import SYMBOL_FONT
from consensus.uploads.reading import EQUATION, OBJECT, Reading, check_length, damaged, with_notes

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|(?P<text>(?:\\'[0-9a-fA-F]{2}|[^\\{}]++)++)"
    r"|(?P<sign>\\.|[{}])",
    re.DOTALL,
)
_BYTE = re.compile(r"\\'([0-9a-fA-F]{2})|[\r\n]")
_FONT = re.compile(r"\\f(\d+)\b([^;]{0,300});")
_CODE_PAGES = {
    **{77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253"},
    **{162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257"},
    **{204: "cp1251", 222: "cp874", 238: "cp1250", 2: "pictures"},
}
_PASSED_ON = {
    *("par", "line", "plain", "super", "sub", "nosupersub", "strike", "bullet"),
    *("emdash", "endash", "lquote", "rquote", "ldblquote", "rdblquote"),
}
_RENAMED = {"striked": "strike", "up": "super", "dn": "sub", "sect": "par", "page": "par"}
_CHARACTERS = {
    **{"tab": "\t", "emspace": " ", "enspace": " ", "qmspace": " ", "object": OBJECT},
    **{"\\~": "\xa0", "\\_": "-", "\\\\": "\\", "\\{": "{", "\\}": "}"},
}
_UNSEEN = {"fonttbl", "colortbl", "stylesheet", "info", "pict", "nonesttables", "sn", "sv", "xe"}
_SEEN = {"shpinst", "shptxt"}  # though marked as safe to skip
_BAR = " | ".translate(pandoc.KEPT_SPACES)
_PART = re.compile(r"(footnote|annotation|header|footer)[lrf]?")


@dataclass
class _Table:
    """A row becomes a line. RTF merges cells by giving one the width of several."""

    columns: list[int] = field(default_factory=list)  # the edges in the row with most cells
    edges: list[int] = field(default_factory=list)  # of the present row's cells
    ends: list[int] = field(default_factory=list)  # where in the output each of those ends

    def finish_row(self) -> list[tuple[int, int]]:
        """Where each cell but the last ends, and how many columns it covers."""
        self.columns = max(self.columns, self.edges, key=len)
        passed = [0, *(bisect(self.columns, edge + 20) for edge in self.edges)]
        spans = chain((max(1, right - left) for left, right in pairwise(passed)), repeat(1))
        ends, self.ends = self.ends, []
        return list(zip(ends[:-1], spans, strict=False))


@dataclass
class _Group:
    """What holds inside a pair of braces."""

    out: list[str]
    font: str = ""
    stand_ins: int = 1  # how many characters follow a Unicode one, for older programs
    unseen: bool = False
    deleted: bool = False
    in_table: bool = False
    table: _Table = field(default_factory=_Table)


def read(name: str, data: bytes) -> Reading:
    source = _escaped(data)
    cutter = _Cutter(source)
    position = source.index("{")
    while token := _TOKEN.search(source, position):
        position = token.end() + max(0, int(token["number"] or 0) * (token["word"] == "bin"))
        cutter.take(token)
        check_length(name, cutter.characters)
        if len(cutter.groups) == 1:
            return with_notes(pandoc.convert(cutter.result(), "rtf"))
    raise damaged(name, "RTF")


def _escaped(data: bytes) -> str:
    """One character a byte. RTF has no UTF-8, but scripts that fill in templates write it."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")

    def escape(found: re.Match[str]) -> str:
        units = array("H", found[0].encode("utf-16"))[1:]
        return "{\\uc0" + "".join(f"\\u{unit}" for unit in units) + "}"

    return re.sub(r"[^\x00-\x7f]+", escape, text.removeprefix("\ufeff"))


class _Cutter:
    def __init__(self, source: str) -> None:
        self.characters = 0
        self.groups = [_Group([])]
        self._parts: dict[str, list[list[str]]] = defaultdict(list)
        self._fonts: dict[str, str] = {}
        for number, rest in _FONT.findall(source, 0, 200_000):
            if charset := re.search(r"\\fcharset(\d+)", rest):
                page = _CODE_PAGES.get(int(charset[1]), "")
                is_symbol = page == "pictures" and re.search(r"\bSymbol\b", rest)
                self._fonts.setdefault(number, "symbol" if is_symbol else page)
        self._default_font = ""
        self._code_page = "cp1252"
        self._to_skip = 0
        self._optional = False

    def result(self) -> bytes:
        pieces = [r"{\rtf1 ", *self.groups[0].out]
        for kind, parts in self._parts.items():
            heading = f"{kind}s" if kind in ("footnote", "comment") else kind
            pieces.append(rf"\par\plain {pandoc.BLANK_LINE}[{heading}]")
            pieces += (rf"\par {{{''.join(part)}" for part in parts)
        whole = "".join([*pieces, "}"])
        return whole.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()

    def take(self, token: re.Match[str]) -> None:
        group, sign = self.groups[-1], token["sign"]
        if sign == "{":
            self.groups.append(replace(group))
            group.out.append("{")
        elif sign == "}":
            self.groups.pop().out.append("}")
            self._to_skip = 0
        elif sign == "\\*":
            self._optional = True
        elif sign in ("\\\n", "\\\r"):
            self._word("par", "")
        elif token["text"] is None:
            self._word(sign or token["word"], token["number"] or "")
        elif not group.unseen:
            self._write(self._decoded(token["text"]))

    def _word(self, word: str, number: str) -> None:
        group, optional, self._optional = self.groups[-1], self._optional, False
        if part := _PART.fullmatch(word):
            self._begin_part(part[1].replace("annotation", "comment"))
        elif word == "mmath":  # without its layout, a half would read as 12
            self._write(EQUATION)
            group.unseen = True
        elif word in _UNSEEN or (optional and word not in _SEEN):
            group.unseen = True
        elif word == "u":
            self._write(self._in_font(chr(int(number) % 65536)))
            self._to_skip = group.stand_ins
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif not group.unseen:
            self._set(word, number)
            self._lay_out(_RENAMED.get(word, word), number)

    def _set(self, word: str, number: str) -> None:
        group = self.groups[-1]
        match word:
            case "ansicpg" if number != "0":
                self._code_page = f"cp{number}"
            case "deff":
                self._default_font = group.font = number
            case "f":
                group.font = number
            case "uc":
                group.stand_ins = int(number)
            case "deleted":
                group.deleted = number != "0"
            case "plain":
                group.font, group.deleted = self._default_font, False
            case "intbl" | "pard":
                group.in_table = word == "intbl"

    def _lay_out(self, word: str, number: str) -> None:
        group = self.groups[-1]
        table = group.table
        if word == "trowd":
            table.edges = []
        elif word == "cellx":
            table.edges.append(int(number or 0))
        elif word == "cell":
            table.ends.append(len(group.out))
            group.out.append("")
        elif word == "row":
            for place, columns in table.finish_row():
                group.out[place] = rf"{{\plain {_BAR * columns}}}"
            group.out.append(r"\par ")
        elif word == "nestcell" or (word == "par" and group.in_table):
            self._write(" | " if word == "nestcell" else " ")
        elif word in ("super", "sub") and number == "0":
            group.out.append(r"\nosupersub ")
        elif word in _PASSED_ON:
            if word == "par":
                table.columns = []
            group.out.append(f"\\{word}{number if word == 'strike' else ''} ")

    def _begin_part(self, kind: str) -> None:
        """Its text goes to the end. A note leaves a mark."""
        group = self.groups[-1]
        numbered = kind in ("footnote", "comment")
        label = f"[{kind} {len(self._parts[kind]) + 1}]" if numbered else ""
        group.out.append(rf"\plain {label}}}")
        group.out, group.in_table, group.table = [label and f"{label} "], False, _Table()
        self._parts[kind].append(group.out)

    def _decoded(self, text: str) -> str:
        raw = _BYTE.sub(lambda byte: chr(int(byte[1], 16)) if byte[1] else "", text)
        raw, self._to_skip = raw[self._to_skip :], max(0, self._to_skip - len(raw))
        page = self._fonts.get(self.groups[-1].font) or self._code_page
        if page in ("symbol", "pictures"):
            return self._in_font(raw)
        return raw.encode("latin-1").decode(page, "replace")

    def _in_font(self, text: str) -> str:
        match self._fonts.get(self.groups[-1].font):
            case "symbol":
                return text.translate(SYMBOL_FONT)
            case "pictures":  # such as Wingdings, whose tick is stored as ü
                return re.sub(r"[!-\xff\uf000-\uf0ff]", "[symbol]", text)
        return text

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if group.unseen or group.deleted or not text:
            return
        self.characters += len(text)
        group.out.append(re.sub(r"[\\{}]", r"\\\g<0>", text).translate(pandoc.KEPT_SPACES))
