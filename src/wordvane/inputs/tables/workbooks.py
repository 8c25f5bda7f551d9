"""Excel and OpenDocument workbooks, read as their CSV would be."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import product
from typing import Any

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables.cells import cell_text
from wordvane.inputs.tables.columns import matches
from wordvane.inputs.tables.header import Sought
from wordvane.inputs.tables.sheets import Sheet, as_sheet
from wordvane.io.archives import Entry

_REFERENCES = re.compile(rb'(?<=\s)r(?:ef)?="[A-Z\d:]+"')


def read_sheet(entry: Entry, chosen: str | int | None, sought: Sought) -> Sheet:
    """The chosen sheet, or else the one visible sheet that has the sought columns, or any data."""
    from python_calamine import CalamineError

    try:
        filled = {name: cells for name, cells in _sheets(entry, chosen) if any(map(any, cells))}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise WordvaneError(
            f"{entry.name} is damaged, has a password or is no workbook ({error}). "
            "Save it again, or as CSV."
        ) from error
    sheets = {n: as_sheet(f"{entry.name}, sheet {n!r}", rows, sought) for n, rows in filled.items()}
    fitting = [name for name, each in sheets.items() if each.layout.is_named] or list(sheets)
    if len(fitting) > 1:
        raise WordvaneError(
            f"{entry.name} has data on several sheets: {quoted(fitting, 30)}. Save the one that "
            "you mean as a file of its own or, for texts and logs, choose it with sheet= (--sheet)."
        )
    return sheets[fitting[0]] if fitting else as_sheet(entry.name, [], sought)


def _sheets(entry: Entry, chosen: str | int | None) -> Iterator[tuple[str, list[list[str]]]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    data = entry.stream.read()
    parts = _parts(data)
    workbook = _opened(parts or data)
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if chosen is not None:
        named = [sheets[at].name for at in matches(chosen, [each.name for each in sheets])]
        names = named or [name for at, name in enumerate(visible, 1) if str(at) == str(chosen)]
        if not names:
            raise WordvaneError(f"{entry.name} has no sheet {chosen!r}, but {quoted(visible, 30)}.")
    for name in names:
        sheet = workbook.get_sheet_by_name(name)
        cells = sheet.to_python(skip_empty_area=False)
        if parts and any(isinstance(cell, time) for row in cells for cell in row):
            _restore_early_dates(cells, parts, name)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in cells[top + 1 : bottom + 1] if cells and left < len(cells[0]) else ():
                row[left] = cells[top][left]
        yield name, [list(map(cell_text, row)) for row in cells]


def _parts(data: bytes) -> dict[str, bytes]:
    """The XML files of an .xlsx workbook, with its sheets mended. Other workbooks give none."""
    if not data.startswith(b"PK"):
        return {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
        parts = {name: archive.read(name) for name in names if "xl/workbook.xml" in names}
    return {name: _mended(xml) if "worksheets/" in name else xml for name, xml in parts.items()}


def _opened(content: dict[str, bytes] | bytes) -> Any:
    """A workbook, from its parts or its whole file."""
    from python_calamine import CalamineWorkbook

    if isinstance(content, dict):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, xml in content.items():
                archive.writestr(name, xml)
        content = file.getvalue()
    return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _mended(xml: bytes) -> bytes:
    """A sheet with errors such as #DIV/0! as text, and if it is sparse, without its gaps.

    Calamine reads an error as an empty cell, and fills the whole rectangle around the cells.
    """
    xml = xml.replace(b' t="e"', b' t="str"')
    last = re.match(rb' r="[A-Z]*(\d+)', xml[xml.rfind(b' r="') :][:20])
    is_long = last and int(last[1]) > max(1000, len(xml) / 20)
    if not (is_long or re.search(rb' r="[A-Z]{3}', xml)):
        return xml
    used = set(re.findall(rb"([A-Z]*)(\d+)", b"".join(_REFERENCES.findall(xml))))
    columns = sorted({column for column, _ in used} - {b""}, key=lambda name: (len(name), name))
    lines = sorted({row for _, row in used}, key=int)
    names = (bytes(name) for size in (1, 2, 3) for name in product(range(65, 91), repeat=size))
    closer = dict(zip(columns, names, strict=False))
    closer |= {row: b"%d" % number for number, row in enumerate(lines, 1)}
    return _REFERENCES.sub(
        lambda found: re.sub(rb"[A-Z]+|\d+", lambda part: closer[part[0]], found[0]), xml
    )


def _restore_early_dates(cells: list[list[Any]], parts: dict[str, bytes], name: str) -> None:
    """Calamine reads a date before 1900 as a time of day. Without styles it gives its number."""
    plain = _opened({part: xml for part, xml in parts.items() if part != "xl/styles.xml"})
    numbers = plain.get_sheet_by_name(name)
    is_1904 = re.search(rb'date1904="(1|true)"', parts["xl/workbook.xml"])
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
    for row, days in zip(cells, numbers.to_python(skip_empty_area=False), strict=True):
        for at, (cell, day) in enumerate(zip(row, days, strict=True)):
            if isinstance(cell, time) and isinstance(day, float) and -690_000 < day < 0:
                moment = epoch + timedelta(seconds=round(day * 86_400))
                row[at] = moment if day % 1 else moment.date()
