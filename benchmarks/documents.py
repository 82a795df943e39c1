"""Time and memory to read a document, at a quarter, a half and the whole of the size limit."""

import subprocess
import sys
from collections.abc import Callable

from tests.files import pdf, run, word_file, words

LINE = "The tenant pays 1,250 euros on the first day of each month, and no later than that. "
FONT = '<w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/><w:sz w:val="22"/><w:lang w:val="en-GB"/>'
# A process for each file, since the peak of its children's memory can't be reset.
MEASURE = """
import resource, sys, time
from consensus.base.refusal import Refusal
from consensus.uploads.documents import read_document
data = sys.stdin.buffer.read()
began = time.perf_counter()
try:
    result = f"{len(read_document(sys.argv[1], data).text):,} characters"
except Refusal as refusal:
    result = refusal.message
took = time.perf_counter() - began
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(f"{took:6.2f} s {peak / (1e6 if sys.platform == 'darwin' else 1e3):6.0f} MB  {result}")
"""


def pages(share: float) -> bytes:
    page = "".join(words(LINE, 5, 195 - 5 * row, 4) for row in range(38))
    return bytes(pdf(*[page] * int(300 * share)))


def prose(share: float) -> bytes:
    """In short runs with their fonts, as Word saves a text that has been edited."""
    runs = "".join(run(LINE[at : at + 21], FONT) for at in range(0, len(LINE), 21))
    return bytes(word_file(f"<w:p>{runs * 4}</w:p>" * int(2967 * share)))


def table(share: float) -> bytes:
    cell = f"<w:tc><w:p>{run('1,250 euros', FONT)}</w:p></w:tc>"
    return bytes(word_file(f"<w:tbl>{f'<w:tr>{cell * 6}</w:tr>' * int(12_000 * share)}</w:tbl>"))


def web_page(share: float) -> bytes:
    return f"<p>{LINE * 4}</p>".encode() * int(2967 * share)


def rich_text(share: float) -> bytes:
    return b"{\\rtf1 %b}" % (f"{LINE * 4}\\par ".encode() * int(2967 * share))


def swollen(share: float) -> bytes:
    line = f"<w:p>{run('Some words.')}</w:p>"
    return bytes(word_file(line * int(98e6 * share / len(line))))


CASES: dict[str, Callable[[float], bytes]] = {
    "300-pages.pdf": pages,
    "prose.docx": prose,
    "table.docx": table,
    "page.html": web_page,
    "prose.rtf": rich_text,
    "98-MB-unpacked.docx": swollen,
}


def main() -> None:
    for name, make in CASES.items():
        for share in (0.25, 0.5, 1):
            report = subprocess.check_output(
                [sys.executable, "-c", MEASURE, name], input=make(share)
            )
            print(f"{name:20}{share:5.0%}{report.decode()}", end="", flush=True)
