import csv
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mllab.data.dataset import MAX_COLUMNS
from mllab.data.reading import delimited, files, options
from mllab.data.reading.files import read_file, read_text
from mllab.text import InputError, say
from tests.helpers import REFERENCE, reference, reference_data

HEADER = ["länge", "width", "kind"]
ROWS = [[1.5, 1200.25, "café"], [-2.25, 30.5, "tea"], [3.75, 4.5, "tea"], [0.5, 2500.75, "café"], [4.25, 6.5, "tea"]]


def cells(data):
    return [[column.cell(row) for column in data.columns] for row in range(len(data))]


def written(rows, number=str, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([[number(c) if isinstance(c, float) else c for c in row] for row in rows])
    return text.getvalue()


def european(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


def warnings_of(reading):
    return " ".join(map(say, reading.report.warnings))


CLEAN = written([HEADER, *ROWS])
SPELLINGS = {
    "old mac": CLEAN.replace("\r\n", "\r"),
    "quoted": written([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "tabs": written([HEADER, *ROWS], delimiter="\t"),
    "bars": written([HEADER, *ROWS], delimiter="|"),
    "aligned": CLEAN.replace(",", "   "),
    "stray spaces": CLEAN.replace(",", " , "),
    "european": written([HEADER, *ROWS], european, delimiter=";"),
    "thousands": written([HEADER, *ROWS], "{:,}".format),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": written([["Measurements, 2026"], [], HEADER, *ROWS]),
    "comments": "# by hand\n" + CLEAN + "# end\n",
    "numpy's header": "# " + CLEAN,
    "empty rows": written([[], HEADER, *ROWS[:2], ["", "", ""], *ROWS[2:], []]),
    "units": written([HEADER, ["cm", "(mm)", ""], *ROWS]),
    "totals": written([HEADER, *ROWS, ["Total", 3742.5, ""]]),
    "trailing separators": CLEAN.replace("\r\n", ",\r\n"),
    "letter case": CLEAN.replace("tea", "TEA", 1),
    "unicode minus": CLEAN.replace("-", "−"),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_was_saved(read, spelling):
    data = read(SPELLINGS[spelling]).data
    assert [column.name for column in data.columns] == HEADER
    assert cells(data) == [list(map(str, row)) for row in ROWS]
    assert (data.label, data.drawn) == (2, (0, 1))


@pytest.mark.parametrize(
    "late", ["", ",,", "# note", ",".join(HEADER), "1,NA,tea", '1,2,"tea"', '1, 2, "tea"', "inf,1,tea"]
)
@pytest.mark.parametrize("dialect", [{}, {"number": european, "delimiter": ";"}])
def test_the_quick_path_agrees_with_the_careful_one(monkeypatch, late, dialect):
    late = late.replace(",", dialect.get("delimiter", ","))
    text = written([HEADER, *ROWS * 70], **dialect) + late + "\n" + written(ROWS * 9, **dialect)
    quick = read_text("", text)
    monkeypatch.setattr(delimited, "_read_quickly", lambda *arguments: None)
    careful = read_text("", text)
    assert (cells(quick.data), quick.report) == (cells(careful.data), careful.report)


def test_gbk(read):
    data = read("编号,密度,含糖率,好瓜\n1,0.697,0.46,是\n2,0.774,0.376,否\n".encode("gbk")).data
    assert (data.classes, data.drawn) == (("是", "否"), (1, 2))


def test_a_doubtful_encoding_is_reported_and_can_be_overruled(read):
    content = "t (°C),µg\n1,2\n3,4\n".encode("cp1252")
    assert "encoding" in warnings_of(read(content))
    assert read(content, encoding="cp1252").data.columns[0].name == "t (°C)"


numbers = st.one_of(st.floats(-1e12, 1e12), st.integers(-5000, 5000).map(float), st.just(""))


@given(
    st.lists(st.tuples(numbers, numbers, st.sampled_from(["red", "dark blue", 'say "hi"', "a,b;c"])), max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from([1, 70]),
)
def test_written_tables_read_back_exactly(rows, separator, copies):
    """Seventy copies make a table long enough for the quick path."""
    rows = [*ROWS, *map(list, rows)] * copies
    data = read_text("", written([HEADER, *rows], delimiter=separator)).data
    assert [[float(a) if a else "", float(b) if b else "", c] for a, b, c in cells(data)] == rows


@given(
    st.text('ab1.,;"\t\n #-e', max_size=60) | st.text(max_size=30),
    st.sampled_from(["", "@relation r\n@attribute a real\n@data\n", "TYPE: TSP\nDIMENSION: 2\nNODE_COORD_SECTION\n"]),
)
def test_any_text_gives_a_table_or_a_message(text, start):
    try:
        assert len(read_text("", start + text).data)
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize("rows", [5, 1000])
def test_one_bad_cell_is_named_and_the_column_stays_numeric(read, rows):
    reading = read("x,y\n" + "1.5,2\n" * rows + "3,4..5\n" + "2.5,NA\n7,?\n")
    assert (reading.data.columns[1].kind, reading.data.columns[1].missing) == ("numeric", 3)
    assert f"Row {rows + 2}, column “y”: “4..5”" in warnings_of(reading)


def test_an_ambiguous_number_is_reported_and_can_be_overruled(read):
    text = "x\ty\n1,234\t5\n2,500\t6\n"
    assert "decimal mark" in warnings_of(read(text))
    assert read(text, decimal=",").data.xy[:, 0].tolist() == [1.234, 2.5]


@pytest.mark.parametrize("name", ["id", "", "Sample ID", "编号", "No."])
def test_ids_are_never_features(read, name):
    assert read(f"{name},a,b\n" + "".join(f"{i + 1},{i}.5,{i * i}.5\n" for i in range(6))).data.features == (1, 2)


def test_the_header_can_be_overruled(read):
    assert len(read("1,2\n3,4\n5,6\n").data) == 3
    assert [c.name for c in read("1,2\n3,4\n5,6\n", header=True).data.columns] == ["1", "2"]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_workbooks(read):
    content = workbook(notes=[["Read me"]], table=[["A title"], [], HEADER, *ROWS], other=[["p", "q"], [1.234, 2]])
    assert cells(read(content, "book.XLSX").data) == [list(map(str, row)) for row in ROWS]
    assert read(content, "book.xlsx", sheet="other").data.xy.tolist() == [[1.234, 2]]


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_npy_and_arff(read):
    assert read(npy(np.eye(2, dtype=np.float32)), "a.npy").data.xy.tolist() == [[1, 0], [0, 1]]
    arff = "% c\n@RELATION r\n@attribute 'a b' REAL\n@attribute c {x,'y z'}\n@data\n1,'y z'\n?,x\n{1 'y z'}\n"
    assert cells(read(arff, "a.arff").data) == [["1", "y z"], ["", "x"], ["0", "y z"]]


BAD = {
    "empty.csv": (b"", "is empty"),
    "blank.csv": (b"\n \n", "no data"),
    "header.csv": (b"x,y\n", "no rows"),
    "binary.csv": (bytes(range(256)) * 20, "binary|not a text"),
    "ragged.csv": (b"x,y\n1,2\n3,4,5\n6,7\n", "Row 3"),
    "quote.csv": (b'x,y\n1,"2\n3,4\n5,6\n', "Row 2"),
    "wide.csv": (b"1," * MAX_COLUMNS + b"1\n", "reads up to"),
    "cut.xlsx": (workbook(a=ROWS)[:900], "cut short"),
    "cut.npy": (npy(np.eye(9))[:-9], "cut short"),
    "objects.npy": (npy(np.array([{}])), "Python objects"),
    "cut.arff": (b"@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n3", "Row 6"),
    "cut.tsp": (b"TYPE: TSP\nDIMENSION: 3\nNODE_COORD_SECTION\n1 0 0\n2 1 1\n", "declares 3"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_cause(read, name):
    with pytest.raises(InputError, match=BAD[name][1]):
        read(BAD[name][0], name)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(options, "MAX_ROWS", 400)
    assert len(read("x,y\n" + "1,2\n" * 400).data) == 400
    with pytest.raises(InputError, match="401 rows"):
        read("x,y\n" + "1,2\n" * 401)
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="the limit is"):
        read(CLEAN)


@pytest.mark.parametrize("record", reference("wild"))
def test_published_files(record):
    reading = read_file(REFERENCE / record["file"])
    data, columns = reading.data, reading.data.columns
    assert (len(data), len(columns), reading.report.header) == (
        record["rows"],
        record["column_count"],
        record["header"],
    )
    assert [c.kind.replace("nominal", "text") for c in columns] == record["kinds"]
    assert all(name in ("", c.name) for name, c in zip(record["columns"] or (), columns, strict=False))
    assert sum(c.missing for c in columns) == record["missing_cells"]
    assert data.label == record["label_index"]
    assert [i for i, c in enumerate(columns) if c.is_id] == [record["id_index"]] * (record["id_index"] is not None)
    for column, cell in zip(columns, record["first_row"], strict=True):
        assert column.cell(0) == str(cell) if column.levels else column.values[0] == float(cell)


@pytest.mark.parametrize("record", reference("tables"))
def test_published_tables(record):
    data = reference_data(record)
    assert (len(data), len(data.columns) - 1) == (record["rows"], record["attributes"])
    assert sum(c.levels is None for c in data.columns) == record["numeric_attributes"]
    assert sum(c.missing for c in data.columns) == record["missing_cells"]
    assert (data.columns[data.label].name, len(data.classes)) == (record["class_attribute"], record["classes"])


@pytest.mark.parametrize("record", reference("clustering"))
def test_published_clusters(record):
    data = reference_data(record)
    assert (len(data), data.drawn) == (record["n"], (0, 1))
    assert len(set(data.labels)) == record["k"] + bool(record["noise_points"])


@pytest.mark.parametrize("record", reference("tsp"))
def test_published_cities(record):
    lines = (REFERENCE / record["tour"]).read_text().split("TOUR_SECTION")[1].split()
    xy = reference_data(record).xy[[int(city) - 1 for city in lines[: record["n"]]]]
    assert np.linalg.norm(xy - np.roll(xy, 1, axis=0), axis=1).round().sum() == record["optimum"]


@pytest.mark.parametrize("gap", [1, 2])
def test_a_blank_line_within_oranges_header_adds_no_row(gap):
    lines = ["a\tb\tkind", "continuous\tcontinuous\tdiscrete", "\t\tclass", "1\t2\tu", "3\t4\tv", "5\t6\tu"]
    data = read_text("a.tab", "\n".join([*lines[:gap], "", *lines[gap:]])).data
    assert (data.xy.tolist(), data.classes) == ([[1, 2], [3, 4], [5, 6]], ("u", "v"))


def test_a_matrix_with_its_names_last_brings_a_warning():
    reading = read_text("a.csv", "P,Q,R,name\n0,2,6,P\n2,0,5,Q\n6,5,0,R\n")
    assert reading.data.kind == "table" and "last column" in say(reading.report.warnings[0])
