import io
import json

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat
from scipy.sparse import csc_matrix
from sklearn.datasets import dump_svmlight_file

from mllab.data.reading.files import read_text
from mllab.text import InputError
from tests.data.test_reading import HEADER, ROWS, cells, warnings_of, written

TEXT = [list(map(str, row)) for row in ROWS]


def names(data):
    return [column.name for column in data.columns]


BODY = "1\t2.5\tAda\t7\n0\t~\tBo\t8\n1\t4\tAda\t9\n"
ORANGE = {
    "spelt": "sick\tdose\twho\tward\ndiscrete\tcontinuous\tstring\tcontinuous\nclass\t\t\tignore\n",
    "letters": "sick\tdose\twho\tward\nd\tc\ts\tc\nc\t\t\tm\n",
    "values": "sick\tdose\twho\tward\n0 1\tc\td\t\nclass\tunit=mg\tmeta\tw\n",
    "titled": "Trial 4\n\nsick\tdose\twho\tward\nd\tc\ts\tc\nc\t\t\tm\n",
    "prefixes": "cD#sick\tC#dose\tmS#who\ti#ward\n",
}


@pytest.mark.parametrize("style", ORANGE)
@pytest.mark.parametrize("copies", [1, 200])
def test_orange(read, style, copies):
    reading = read(ORANGE[style] + BODY * copies, "a.tab")
    data = reading.data
    assert (names(data), len(data)) == (["sick", "dose", "who", "ward"], 3 * copies)
    assert len(reading.report.warnings) == (style == "titled")
    assert (data.label, data.guessed, data.columns[0].kind, data.columns[1].missing) == (0, (), "nominal", copies)
    assert [column.is_id for column in data.columns] == [False, False, True, True]


def test_orange_with_a_numeric_class_or_no_roles(read):
    data = read("a\tb\tc\nc\tc\tc\nclass\n1.5\t2\t3\n2.5\t4\t5\n", "a.tab").data
    assert (data.label, data.target, data.features) == (None, 0, (1, 2))
    for roles in ("", "\t"):
        assert cells(read(f"a\tb\nc\td\n{roles}\n1.5\t2\n2.5\t4\n", "a.tab").data) == [["1.5", "2"], ["2.5", "4"]]


def test_letters_that_are_data_stay_data(read):
    assert len(read("cap,stem\nc,s\nw,c\ns,t\nc,s\n").data) == 4


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_as_scikit_learn_writes_it(read, zero_based):
    X, y, file = np.array([[0, 0, 0], [1.5, 0, -2e-7], [0, 3, 0], [4, 5, 6]]), [1, -1, 1, -1], io.BytesIO()
    dump_svmlight_file(X, y, file, zero_based=zero_based, comment="by hand", query_id=[1, 1, 2, 2])
    data = read(file.getvalue(), "a").data
    assert np.column_stack([c.values for c in data.columns]).tolist() == np.column_stack([y, X]).tolist()
    assert data.label == 0


def test_libsvm_targets_and_times_of_day(read):
    data = read("2.5 1:3 2:4 # one\n3.5 2:1\n").data
    assert (data.label, data.target) == (None, 0)
    assert cells(read("5 10:30\n6 11:45\n7 10:30\n").data)[0] == ["5", "10:30"]


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
COLUMNS = {name: [row[name] for row in RECORDS] for name in HEADER}
JSON = {
    "records": json.dumps(RECORDS, indent=2),
    "lines": "\n".join(map(json.dumps, RECORDS)) + "\n\n",
    "fenced": f"```json\n// by hand\n{json.dumps(RECORDS)}\n```",
    "lists": json.dumps(COLUMNS),
    "columns": json.dumps({name: dict(enumerate(values)) for name, values in COLUMNS.items()}),
    "index": json.dumps(dict(enumerate(RECORDS))),
    "split": json.dumps({"columns": HEADER, "index": list(range(5)), "data": ROWS}),
    "table": json.dumps({"schema": {"fields": [{"name": name} for name in HEADER]}, "data": RECORDS}),
    "values": json.dumps([HEADER, *ROWS]),
    "wrapped": json.dumps({"results": RECORDS}),
}


@pytest.mark.parametrize("form", JSON)
def test_json(read, form):
    reading = read(JSON[form], "a.json")
    assert (names(reading.data), cells(reading.data), warnings_of(reading)) == (HEADER, TEXT, "")


def test_json_that_is_nested_named_or_uneven(read):
    data = read('[{"at": [1.234, 2], "s": {"ok": true}}, {"at": [3, null], "n": 1e999}]').data
    assert (names(data), cells(data)[0]) == (["at.1", "at.2", "s.ok", "n"], ["1.234", "2", "true", ""])
    by_rows = read('{"p": {"x": 1, "k": "a"}, "q": {"x": 2, "k": "b"}}').data
    by_columns = read('{"x": {"p": 1, "q": 2}, "k": {"p": "a", "q": "b"}}').data
    assert cells(by_rows) == cells(by_columns) == [["p", "1", "a"], ["q", "2", "b"]]


keys = st.sampled_from(["", "a", "0", "data", "columns", "index", "target"])


@given(st.recursive(st.none() | st.floats() | keys, lambda s: st.lists(s) | st.dictionaries(keys, s), max_leaves=9))
def test_any_json_gives_a_table_or_a_message(value):
    try:
        data = read_text("", json.dumps(value)).data
        assert {len(column.values) for column in data.columns} == {len(data)} != {0}
    except InputError as error:
        assert str(error)


def mat(compressed=True, **variables):
    file = io.BytesIO()
    savemat(file, variables, do_compression=compressed)
    return file.getvalue()


X, Y = np.array([[1.5, 2], [3, 4], [5, 6], [7, 8]]), np.array([[1], [2], [1], [2]], np.uint8)
MATLAB = {
    "plain": {"y": Y, "X": X},
    "examples in columns": {"X": X.T, "y": Y.T},
    "sparse": {"X": csc_matrix(X), "y": Y},
    "struct": {"set": {"X": X, "y": Y}},
    "cells": {"meas": X, "species": np.array([["1"], ["2"], ["1"], ["2"]], object)},
}


@pytest.mark.parametrize("form", MATLAB)
def test_matlab(read, form):
    reading = read(mat(**MATLAB[form]), "a.mat")
    assert (reading.data.xy.tolist(), reading.data.labels.tolist()) == (X.tolist(), [0, 1, 0, 1])
    assert not warnings_of(reading)


def test_matlab_with_further_variables(read):
    data = read(mat(X=X, y=Y, Xval=X[:2], yval=Y[:2]), "a.mat").data
    assert (names(data), data.label, data.split) == (["X1", "X2", "split", "y"], 3, 2)
    assert [row[2] for row in cells(data)] == ["train"] * 4 + ["validation"] * 2
    reading = read(mat(X=X, Xval=X, yval=Y, rate=0.1), "a.mat")  # yval is as long as X, but is not its class
    assert names(reading.data) == ["X1", "X2"] and "“Xval”, “yval”, “rate”" in warnings_of(reading)
    assert len(read(" 1.0e+00 2.0e+00\n 3.0e+00 4.0e+00\n", "text.mat").data) == 2


def test_arff_in_full(read):
    reading = read(
        "@relation r\n@attribute n real\n@attribute s string\n@attribute c {'?','a\\tb','{'} % not {x}\n@data\n"
        "1,'?','?',{2}\n?,?,?\n2,'NA','a\\tb' {0.5} % light\n{0 3, 1 'it\\'s', 2 '{'}, {4} % last\n"
    )
    assert cells(reading.data) == [["1", "?", "?"], ["", "", ""], ["2", "NA", "a\tb"], ["3", "it's", "{"]]
    assert "weights" in warnings_of(reading)


def test_merged_error_and_hidden_cells(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.sheet_state = "hidden"
    for _ in range(30):
        book.active.append([1, 2, 3, 4, 5])
    sheet = book.create_sheet("shown")
    rows = [
        ["Trial"],
        ["plot", "x", "soil"],
        ["A", 1, "clay"],
        [None, "#N/A", "#REF!"],
        ["B", 3, "sand"],
        [None, 4, "clay"],
    ]
    for row in [[], *rows]:
        sheet.append([None, *row])
    for area in ("B2:D2", "B4:B5", "B6:B7"):
        sheet.merge_cells(area)
    book.active = sheet
    book.save(file)
    reading = read(file.getvalue(), "a.xlsx")
    assert names(reading.data) == ["plot", "x", "soil"]
    assert cells(reading.data) == [["A", "1", "clay"], ["A", "", ""], ["B", "3", "sand"], ["B", "4", "clay"]]
    assert "Row 5, column “x”: “#N/A”" in warnings_of(reading) and "“#REF!”" in warnings_of(reading)
    assert len(read(file.getvalue(), "a.xlsx", sheet="Sheet").data) == 30


@pytest.mark.parametrize("copies", [1, 150])
@pytest.mark.parametrize("quote", "\"'")
def test_aligned_numbers_and_a_quoted_name(read, copies, quote):
    text = '18.5   8   307.\t"arden six"\n 9.0   4   ?\t"bell, mk 2"\n21.0   6   95.\t"cove"\n'.replace('"', quote)
    assert cells(read(text * copies).data)[:2] == [["18.5", "8", "307", "arden six"], ["9", "4", "", "bell, mk 2"]]


@pytest.mark.parametrize("note", ["one\ntwo", "seen:\n3, 4, 5", "Flat 2\n7, High St, Leeds", 'a\n\n# b\n"c"'])
@pytest.mark.parametrize("copies", [1, 200])
def test_a_cell_may_span_lines(read, note, copies):
    rows = [["1.5", "2", note], ["2.5", "3", note + "!?"]] * copies
    assert cells(read(written([["x", "y", "note"], *rows])).data) == rows


@pytest.mark.parametrize(
    "values, missing",
    [
        ("EU NA AS", 0),
        ("EMEA NA APAC", 0),
        ("Mg Na K", 0),
        ("YES NA NO", 1),
        ("MALE NA FEMALE", 1),
        ("red NA blue", 1),
        ("red - blue", 1),
        ("+ - +", 0),
        ("++ - +", 0),
        ("x - x", 0),
    ],
)
def test_a_mark_is_missing_or_a_value_by_its_company(read, values, missing):
    assert read("v,n\n" + "".join(f"{value},1.5\n" for value in values.split())).data.columns[0].missing == missing


def test_na_is_missing_in_a_file_that_writes_it_among_numbers(read):
    assert read("state,n\nTX,1\nNA,2\nOH,NA\n").data.columns[0].missing == 1


@pytest.mark.parametrize("first", ["# of rooms", "#rooms", "# Bedrooms", "% fat", "#"])
def test_a_first_name_keeps_its_mark(read, first):
    assert names(read(f"{first},price\n3,1.5\n4,2.5\n2,1.25\n").data) == [first, "price"]


BAD = {
    "a.png": (b"\x89PNG\r\n\x1a\n" + bytes(50), "picture"),
    "jpeg.csv": (b"\xff\xd8\xff\xe0" + bytes(50), "picture"),
    "a.svg": (b'<?xml version="1.0"?>\n<svg></svg>', "picture"),
    "new.mat": (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400), "7.3"),
    "cut.mat": (mat(X=np.eye(30))[:-20], "cut short"),
    "cube.mat": (mat(X=np.ones((2, 2, 2))), "no matrix"),
    "cut.json": (JSON["records"][:-9], "cut short at line"),
    "deep.json": ("[" * 100_000, "JSON"),
    "uneven.json": ('{"a": [1, 2], "b": [1]}', "equal length"),
    "bad.libsvm": ("1 1:2 2:3\n0 1:4 2:5\n1 1:x\n", "Row 3"),
    "wide.libsvm": ("1 1:2 900000000:3\n", "reads up to"),
    "ditto.csv": ('x,y,kind\n1,2,tea\n3,4,"\n5,6,"\n7,8,tea\n', "Row 3"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_cause(read, name):
    with pytest.raises(InputError, match=BAD[name][1]):
        read(BAD[name][0], name)
