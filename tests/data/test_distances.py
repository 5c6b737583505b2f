from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from mllab.data.reading.files import read_text
from mllab.text import InputError
from tests.data.test_reading import npy, warnings_of, workbook
from tests.helpers import seeds

NAMES = ["Oslo", "Bern", "Riga", "Cork", "Graz"]
D = squareform([12.5, 7, 31, 18, 9.25, 22, 4, 40, 15, 27])
PARTS = {
    "square": lambda i, j: True,
    "no diagonal": lambda i, j: i != j,
    "lower": lambda i, j: j <= i,
    "strictly lower": lambda i, j: j < i,
    "upper": lambda i, j: j >= i,
    "strictly upper": lambda i, j: j > i,
}


def matrix_of(data):
    assert (data.kind, data.label, data.columns[0].is_id) == ("distances", None, True)
    return np.column_stack([data.columns[i].values for i in data.features])


def rows_of(part, top=True, side=True, gap="", values=D, names=NAMES):
    rows = [[f"{d:g}" if PARTS[part](i, j) else gap for j, d in enumerate(row)] for i, row in enumerate(values)]
    rows = [[name] * side + row for name, row in zip(names, rows, strict=True)]
    return [[""] * side + names] * top + rows


def text_of(rows, separator=","):
    return "".join(separator.join(row).rstrip(separator) + "\n" for row in rows)


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("top, side", [(True, True), (True, False), (False, True)])
def test_every_shape_gives_the_whole_matrix(read, part, top, side):
    for separator, gap in product([",", "\t", ";", "  "], ["", "-"]):
        if (part, gap, separator) != ("no diagonal", "", "  "):  # between spaces, nothing marks the gap
            reading = read(text_of(rows_of(part, top, side, gap), separator))
            assert matrix_of(reading.data).tolist() == D.tolist(), (separator, gap)
            assert (reading.data.row_names(range(5)), warnings_of(reading)) == (NAMES, "")


SQUARE = text_of(rows_of("square"))
SPELLINGS = {
    "corner": "From/to" + SQUARE,
    "title": "Distances by road, in km\n\n" + SQUARE,
    "notes": SQUARE + "Total,1,2,3,4,5\nSource: an atlas\n",
    "comment": "# by road\n" + SQUARE,
    "decimal commas": text_of(rows_of("lower"), ";").replace(".", ","),
    "as R prints it": text_of([row[:-1] for row in rows_of("strictly lower") if row[0] != "Oslo"], " "),
    "upper, trimmed": text_of([row[:1] + row[2:] for row in rows_of("strictly upper")[:-1]]),
    "PHYLIP": "5\n" + text_of(rows_of("strictly lower", top=False), " "),
    "zeros for a half": text_of(rows_of("lower", gap="0")),
    "a hole": SQUARE.replace("12.5", "", 1),
    "numbered": text_of(rows_of("lower", names=list("12345"))),
    "nameless": text_of(rows_of("square", False, False)),
    "abbreviated": SQUARE.replace("Oslo", "OSL", 1),
    "names with spaces": text_of(rows_of("lower", names=[f"New {name}" for name in NAMES]), "\t"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_matrix_as_people_write_it(read, spelling):
    assert matrix_of(read(SPELLINGS[spelling]).data).tolist() == D.tolist()


def test_a_matrix_in_a_workbook_or_an_array(read):
    assert matrix_of(read(workbook(a=rows_of("lower")), "a.xlsx").data).tolist() == D.tolist()
    assert matrix_of(read(npy(D / 8), "a.npy").data).tolist() == (D / 8).tolist()


@pytest.mark.parametrize("part", ["square", "lower", "strictly upper"])
def test_a_long_matrix(read, part):
    values = squareform(pdist(np.random.default_rng(0).random((330, 2)) * 900).round() + 1)
    text = text_of(rows_of(part, values=values, names=[f"p{i}" for i in range(330)]))
    assert (matrix_of(read(text).data) == values).all()


def test_a_wrong_cell_is_named(read):
    lopsided = SQUARE.replace("9.25", "9.75", 1)
    assert read(lopsided).data.kind == "table"
    assert "“Bern” to “Riga” is 9.75, but 9.25" in warnings_of(read(lopsided))
    with pytest.raises(InputError, match="“Bern” to “Riga”"):
        read(lopsided, kind="distances")
    with pytest.raises(InputError, match="“Cork” to “Bern” is -22"):
        read(text_of(rows_of("lower")).replace("22", "-22"))
    assert "“Oslo” to “Bern” is missing" in warnings_of(read(SQUARE.replace("12.5", "?")))
    assert "another order" in warnings_of(read(",b,a,c\na,2,0,3\nb,0,2,4\nc,4,3,0\n"))


def test_the_guess_can_be_overruled(read):
    assert read(SQUARE, kind="table").data.kind == "table"
    bare = text_of(rows_of("strictly lower", False, False))
    assert matrix_of(read(bare, kind="distances").data).tolist() == D.tolist()
    with pytest.raises(InputError, match="no matrix"):
        read("x,y\n1,2\n3,4\n5,6\n", kind="distances")


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,1,0.5,0.2\nb,0.5,1,0.7\nc,0.2,0.7,1\n",  # correlations
        "r,a,b,c\na,1,,\nb,0.5,1,\nc,0.2,0.7,1\n",
        ",a,b,c\na,1,,\nb,0.5,1,\nc,0.2,0.7,1\n",
        ",a,b,c\na,9,1,0\nb,2,8,1\nc,0,3,7\n",  # confusions
        ",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n",  # links
        "x,y\n0,2\n2,0\n",
        "x,y,z\n0,0,0\n3,0,0\n4,5,0\n",
        "year,first,second,third,fourth\n2001,5,6,7,8\n2002,4,5,6,\n2003,3,4,,\n2004,2,,,\n",
        "name,x,y\nA,0,3\nB,3,0\n",
        "x\n1\n2\n3\n",
    ],
)
def test_an_ordinary_table_stays_one(read, text):
    reading = read(text)
    assert (reading.data.kind, warnings_of(reading)) == ("table", "")


@given(seeds, st.integers(1, 6), st.integers(2, 6), st.booleans())
def test_random_tables_stay_tables(seed, n, width, named):
    values = np.random.default_rng(seed).integers(0, 10, (n, width)).astype(str).tolist()
    rows = [[f"p{i}"] * named + row for i, row in enumerate(values)]
    assert read_text("", text_of([["name"] * named + list("uvwxyz"[:width]), *rows])).data.kind == "table"


def tsplib(form, weights, rest=""):
    head = f"NAME: t\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT: {form} \n"
    return f"{head}EDGE_WEIGHT_SECTION\n{weights[:6]}\n{weights[6:]}\n{rest}EOF\n"


FORMS = {
    "FULL_MATRIX": "0 1 2 3 1 0 4 5 2 4 0 6 3 5 6 0",
    "UPPER_ROW": "1 2 3 4 5 6",
    "LOWER_COL": "1 2 3 4 5 6",
    "LOWER_ROW": "1 2 4 3 5 6",
    "UPPER_COL": "1 2 4 3 5 6",
    "UPPER_DIAG_ROW": "0 1 2 3 0 4 5 0 6 0",
    "LOWER_DIAG_COL": "0 1 2 3 0 4 5 0 6 0",
    "LOWER_DIAG_ROW": "0 1 0 2 4 0 3 5 6 0",
    "UPPER_DIAG_COL": "0 1 0 2 4 0 3 5 6 0",
}


@pytest.mark.parametrize("form", FORMS)
def test_tsplib_weights(read, form):
    data = read(tsplib(form, FORMS[form], "DISPLAY_DATA_SECTION\n2 5 6\n1 3 4\n3 7 8\n4 9 9\n")).data
    assert (matrix_of(data).tolist(), data.edges) == (squareform([1, 2, 3, 4, 5, 6]).tolist(), "EXPLICIT")
    assert [(c.name, c.values.tolist()) for c in data.columns[5:]] == [("x", [3, 5, 7, 9]), ("y", [4, 6, 8, 9])]


def test_tsplib_faults_and_coordinates(read):
    with pytest.raises(InputError, match=r"takes 6 weights.*lists 5"):
        read(tsplib("UPPER_ROW", "1 2 3 4 5"))
    with pytest.raises(InputError, match="“1” to “2” is 1, but 7"):
        read(tsplib("FULL_MATRIX", "0 1 2 3 7 0 4 5 2 4 0 6 3 5 6 0"))
    data = read("TYPE: TSP\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 8.3 -2.15\n2 9.1 4\n").data
    assert (data.kind, data.edges, data.xy.tolist()) == ("table", "GEO", [[8.3, -2.15], [9.1, 4]])
