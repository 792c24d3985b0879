"""The largest dose files that are read. Each is checked before the work that it guards against."""

from collections.abc import Sequence

from riskcore.base.errors import RiskcoreError

MAX_FILES = 500_000
MAX_FILE_BYTES = 500_000_000
MAX_VOXELS = 100_000_000
#: A ZIP may unpack to so many times its size, and always to so many bytes.
MAX_ZIP_RATIO, ANY_ZIP_BYTES = 200, 1_000_000_000
#: No point of a patient is so many mm from the origin.
MAX_COORDINATE = 10_000
#: A higher mean dose, in Gy, is a wrong unit.
MAX_MEAN_DOSE = 400


def check_count(files: int) -> None:
    if files > MAX_FILES:
        raise RiskcoreError(
            f"There are more than {MAX_FILES:,} files, which is the limit. Leave out the CT images."
        )


def check_zip(name: str, packed: int, sizes: Sequence[int]) -> None:
    """By the `sizes` that its directory declares. No member is ever unpacked beyond its own."""
    check_count(len(sizes))
    if max(sizes, default=0) > MAX_FILE_BYTES:
        raise RiskcoreError(
            f'"{name}" holds a file of more than {MAX_FILE_BYTES / 1e6:,.0f} MB, which is the limit.'
            " Pack it again without that file."
        )
    if sum(sizes) > (limit := max(MAX_ZIP_RATIO * packed, ANY_ZIP_BYTES)):
        raise RiskcoreError(
            f'"{name}" unpacks to more than {limit / 1e6:,.0f} MB, which is the limit for a ZIP of its size.'
            " Unpack it yourself, and give the folder."
        )
