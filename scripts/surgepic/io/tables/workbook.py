"""An Excel workbook's one table, as the text that Excel would save."""

import csv
import io
from typing import BinaryIO

from surgepic.errors import FilePath, InputError, examples

LARGEST_EXACT = 2**53


def sheet_as_text(file: BinaryIO, path: FilePath) -> bytes:
    """The only visible sheet with anything in it, as tab-separated UTF-8."""
    import python_calamine as calamine

    def as_text(cell: object) -> str:
        if isinstance(cell, calamine.CellError):
            return cell.value
        if isinstance(cell, bool):
            return str(cell).upper()
        # Excel has only floats, so the ID 1015 would otherwise become 1015.0.
        if isinstance(cell, float) and cell.is_integer() and abs(cell) < LARGEST_EXACT:
            return str(int(cell))
        return " ".join(str(cell).splitlines())

    try:
        book = calamine.CalamineWorkbook.from_filelike(file)
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except calamine.CalamineError as error:
        raise InputError(f"{path} is a damaged workbook ({error}). Save it again.") from error
    filled = [sheet for sheet in sheets if sheet.height]
    if len(filled) != 1:
        raise InputError(
            f"{path} has {len(filled)} sheets with content ({examples(s.name for s in filled)}). "
            "Save the table as a workbook of one sheet, or as CSV."
        )
    text = io.StringIO()
    rows = filled[0].to_python(preserve_errors=True)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(as_text, r) for r in rows)
    return text.getvalue().encode()
