"""Excel workbooks as text, so that their tables are read like any other."""

from collections.abc import Iterator
from pathlib import Path

from gazegraph.errors import InputError
from gazegraph.files.storage import check_size

SUFFIXES = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
MAX_WORKBOOK_BYTES = 2**29
_OPENINGS = b"\xd0\xcf", b"PK"


def is_workbook(path: Path) -> bool:
    """EyeLink's Data Viewer, among others, names its text files ``.xls``."""
    if path.suffix.lower() == ".xls" and path.is_file():
        with path.open("rb") as handle:
            return handle.read(2) in _OPENINGS
    return path.suffix.lower() in SUFFIXES


def sheets_as_text(path: Path) -> Iterator[str]:
    """Yield each sheet that is not empty, with tabs between its cells."""
    import fastexcel

    try:
        check_size(path, 0, MAX_WORKBOOK_BYTES)
        book = fastexcel.read_excel(path)  # polars 1 would need pyarrow to call it
        sheets = [
            book.load_sheet(name, header_row=None, dtypes="string").to_polars()
            for name in book.sheet_names
        ]
    except (OSError, fastexcel.FastExcelError) as error:
        problem = str(error).splitlines()[0]
        raise InputError(f"cannot read {path} as a workbook: {problem}") from None
    for cells in sheets:
        if cells.height:
            yield cells.write_csv(separator="\t", include_header=False)
