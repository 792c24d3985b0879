"""A later file's own missing-value codes, such as 888 where the study had 999 or none."""

import numpy as np

from riskcore.analysis.harmonise.column import ColumnReading
from riskcore.base.formats import number_text
from riskcore.data.cohort.columns.sentinels import find_codes


def leave_out_codes(reading: ColumnReading) -> None:
    """They become gaps as in a first file, unless the study saw such values or the mapping confirms them."""
    column, cells, usual = reading.column, reading.cells, reading.usual
    if (column.kind, column.far_values) != ("numeric", "codes") or reading.is_confirmed:
        return
    exact = np.where((cells.numbers.limit == 0) & ~reading.mapped, reading.as_written, np.nan)
    values = reading.converted.values
    which = np.isin(exact, find_codes(exact[cells.index], column))
    which &= ~((values >= usual.low) & (values <= usual.high))
    if not which.any():
        return
    codes = [number_text(code) for code in np.unique(exact[which])]
    values[which] = reading.as_written[which] = np.nan
    reading.doubt(
        reading.notice("missing_code.found", codes=codes, number=cells.rows(which)), dict.fromkeys(codes)
    )
    for code in codes:
        notice = reading.notice("missing_code.found", name=column.label, codes=[code])
        reading.note(which & (exact == float(code)), notice)
