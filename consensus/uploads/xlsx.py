"""An attached workbook, row by row. Pandoc would give dates and percentages as bare numbers."""

from collections.abc import Iterator
from typing import Any

from consensus.uploads.archive import Archive
from consensus.uploads.reading import Reading, check_length
from consensus.uploads.xlsx_cells import xlsx_pages


def read(name: str, data: bytes) -> Reading:
    archive = Archive(name, data)
    for member in archive.members:
        if member.endswith(".xml"):
            archive.read(member, is_prose=member.endswith("sharedStrings.xml"))
    pages = xlsx_pages(name, data)
    lines, size = [], 0
    for title, rows in pages.items():
        for line in _sheet(title, (cells for _, cells in rows() if cells)):
            lines.append(line)
            check_length(name, size := size + len(line))
    notes = []
    ((_, main),) = archive.linked("", "officeDocument")
    if len(archive.linked(main, "worksheet")) > len(pages):
        notes.append("Its hidden sheets are not read.")
    if any(member.startswith(("xl/charts/", "xl/comments")) for member in archive.members):
        notes.append("Only its cells are read, and no charts or comments.")
    return Reading("\n".join(lines), notes)


def _sheet(title: str, rows: Iterator[list[Any]]) -> Iterator[str]:
    for place, cells in enumerate(rows):
        if not place:
            yield f"\n[sheet: {title}]"
        yield " | ".join(map(_shown, cells))


def _shown(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"  # as many digits as a spreadsheet shows
    return "" if cell is None else str(cell).replace("\n", " ")
