"""MATLAB's .mat files: the variables that have a row for each example, side by side."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from mllab.data.dataset import MAX_CELLS
from mllab.data.reading.cells import array_cells, stored_text
from mllab.data.reading.options import Grid, Report, check_size
from mllab.text import InputError, few, quoted, tr

_PART = re.compile(r"(?i)_?(train|val(?:id(?:ation)?)?|test)_?")
_INPUTS = re.compile(r"(?i)x|data|features|fea|meas|inputs?")
_OUTCOME = re.compile(r"(?i)[yt]|gnd|labels?|targets?|class(es)?|species")
Variables = dict[str, np.ndarray]


def read_matlab(path: Path, report: Report) -> Grid:
    found, others = _load(path)
    if not found:
        raise InputError(tr("This MATLAB file holds no matrix of real numbers or text."))
    found = _stacked(found)
    main = max(found, key=lambda name: (bool(_INPUTS.fullmatch(name)), found[name].size))
    outcome = next((name for name in found if name != main and _OUTCOME.fullmatch(name)), None)
    n = len(found[main])
    if outcome and n not in found[outcome].shape and found[main].shape[1] in found[outcome].shape:
        n = found[main].shape[1]  # each example is a column
    used = {}
    for name in sorted(found, key=lambda name: (name == outcome, name != main)):
        if _part(name) == _part(main) and n in found[name].shape and (n > 1 or name == main):
            array = found[name] if len(found[name]) == n else found[name].T
            if name in (main, outcome) or len(found[name]) == n or array.shape[1] == 1:
                used[name] = array
    if left_out := [quoted(name) for name in (*found, *others) if name not in used]:
        message = tr(
            "Variables left out, as no part of the table {name}: {names}.", name=quoted(main), names=few(left_out)
        )
        report.warnings.append(message)
    check_size(n, sum(array.shape[1] for array in used.values()))
    names = [name + str(i + 1) * (a.shape[1] > 1) for name, a in used.items() for i in range(a.shape[1])]
    columns = [array_cells(column) for array in used.values() for column in array.T]
    single = outcome in used and used[outcome].shape[1] == 1
    return Grid(names, columns, range(1, n + 1), typed=True, outcome=len(names) - 1 if single else None)


def _load(path: Path) -> tuple[Variables, list[str]]:
    """The matrices, with those in a struct; and the names of the other variables."""
    from scipy.io import loadmat, whosmat  # slow to import, and only this format needs it

    try:
        with path.open("rb") as file:
            for _, shape, _ in whosmat(file):
                if np.prod(shape, dtype=float) > MAX_CELLS:
                    check_size(shape[0], int(np.prod(shape[1:], dtype=float)))
            file.seek(0)
            variables = {
                name: value for name, value in loadmat(file, spmatrix=False).items() if not name.startswith("__")
            }
    except NotImplementedError:
        raise InputError(tr("This is a MATLAB 7.3 file, which ML Lab cannot read. Save it again with -v7.")) from None
    except InputError:
        raise
    except Exception as error:  # scipy raises many kinds for a damaged file
        message = tr(
            "This MATLAB file is damaged or cut short ({error}). Save it again with -v7.", error=str(error)[:80]
        )
        raise InputError(message) from None
    for name, value in list(variables.items()):
        if type(value) is np.ndarray and value.dtype.names and value.size == 1:
            del variables[name]
            variables |= {f"{name}.{key}" if key in variables else key: value[key].item() for key in value.dtype.names}
    matrices = {name: matrix for name, value in variables.items() if (matrix := _matrix(value)) is not None}
    return matrices, [name for name in variables if name not in matrices]


def _matrix(value: Any) -> np.ndarray | None:
    """A vector becomes a column."""
    if hasattr(value, "toarray"):
        check_size(max(value.shape), min(value.shape))
        value = value.toarray()
    array = np.asarray(value)
    if array.dtype == object and all(
        np.size(cell) <= 1 and np.asarray(cell).dtype.kind in "biufU" for cell in array.flat
    ):
        texts = [stored_text(np.asarray(cell).item()) if np.size(cell) else "" for cell in array.flat]  # a cell array
        array = np.reshape(texts, array.shape)
    if array.dtype.kind not in "biufU" or array.ndim not in (1, 2) or not array.size:
        return None
    return array.reshape(-1, 1) if array.ndim == 1 or len(array) == 1 else array


def _part(name: str) -> str:
    found = _PART.search(name)
    known = found and any(pattern.fullmatch(_PART.sub("", name)) for pattern in (_INPUTS, _OUTCOME))
    return {"tr": "train", "va": "validation", "te": "test"}[found[1][:2].lower()] if found and known else "train"


def _stacked(found: Variables) -> Variables:
    """X and y, Xval and yval, Xtest and ytest become one X and one y, with a column that says which is which."""
    inputs, outcomes = (
        {_part(name): name for name in found if pattern.fullmatch(_PART.sub("", name))}
        for pattern in (_INPUTS, _OUTCOME)
    )
    parts = [part for part in ("train", "validation", "test") if part in inputs and part in outcomes]
    Xs, ys = ([found[names[part]] for part in parts] for names in (inputs, outcomes))
    fit = all(len(X) == len(y) for X, y in zip(Xs, ys, strict=True))
    if (
        "train" not in parts
        or not fit
        or any(len({(a.shape[1], a.dtype.kind == "U") for a in each}) > 1 for each in (Xs, ys))
    ):
        return found
    replaced = [names[part] for names in (inputs, outcomes) for part in parts]
    whole = {_PART.sub("", names["train"]): np.vstack(each) for names, each in ((inputs, Xs), (outcomes, ys))}
    if len(parts) > 1:
        whole["split"] = np.repeat(parts, [len(y) for y in ys])[:, None]
    return {name: array for name, array in found.items() if name not in replaced} | whole
