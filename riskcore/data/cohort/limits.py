"""The largest files that are read. Each is checked before the work that it guards against."""

from riskcore.base.errors import RiskcoreError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 150_000_000
MAX_BYTES = 300_000_000
#: A workbook's cells are held one by one, empty ones too, and its XML is far longer than a CSV.
MAX_SHEET_CELLS = 50_000_000
#: The models hold numbers in single precision, which ends at 3e38, and add them up.
MAX_NUMBER = 1e30
#: Room for titles, the header and notes, where lines are counted before the table is found.
SPARE_ROWS = 100


def check_bytes(size: int, name: str, *, unpacked: bool = False, limit: int | None = None) -> None:
    limit = limit or MAX_BYTES
    if size > limit:
        raise RiskcoreError(
            f'"{name}" {"unpacks to" if unpacked else "is"} more than {limit / 1e6:,.0f} MB, which is the '
            "limit. Save a copy with only the rows and columns that the study needs."
        )


def check_unpacked(size: int, packed: int, name: str) -> None:
    """A workbook or Parquet file may unpack to 500 MB, or to 20 times its size up to 2 GB."""
    check_bytes(size, name, unpacked=True, limit=min(max(20 * packed, 500_000_000), 2_000_000_000))


def check_shape(rows: int, columns: int, cells: int | None = None) -> None:
    cells = cells or MAX_CELLS
    if rows > MAX_ROWS + SPARE_ROWS:
        raise RiskcoreError(
            f"The table has more than {MAX_ROWS:,} rows, which is the limit. Save a copy with fewer patients."
        )
    if columns > MAX_COLUMNS:
        raise RiskcoreError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save a copy with only the columns that the study needs."
        )
    if rows * columns > cells:
        raise RiskcoreError(
            f"The table spans {rows:,} rows by {columns:,} columns, and the limit for this format is "
            f"{cells:,} cells. Save a copy with only the rows and columns that the study needs."
        )
