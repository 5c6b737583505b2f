"""numpy's arrays."""

from pathlib import Path

import numpy as np

from mllab.data.reading.cells import array_cells
from mllab.data.reading.options import Grid, Report, check_size
from mllab.text import InputError, tr


def read_npy(path: Path, report: Report) -> Grid:
    try:
        # Mapping the file checks its length, and reads nothing before the size has been checked.
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError, OSError) as error:  # the last is how Windows refuses to map a short file
        raise InputError(
            tr("This .npy file is cut short, or holds Python objects ({error}).", error=str(error))
        ) from None
    named = array.dtype.names
    if array.ndim not in ((1,) if named else (1, 2)) or not array.size:
        raise InputError(tr("This array has shape {shape}; a table needs rows and columns.", shape=str(array.shape)))
    check_size(len(array), len(named) if named else array.size // len(array))
    columns = [array[name] for name in named] if named else list(array.reshape(len(array), -1).T)
    if any(column.dtype.kind not in "biufUS" or column.ndim > 1 for column in columns):
        raise InputError(tr("This array holds {kind}, which is neither real numbers nor text.", kind=str(array.dtype)))
    report.header = bool(named)
    names = list(named or [""] * len(columns))
    return Grid(names, [array_cells(column) for column in columns], range(1, len(array) + 1), typed=True)
