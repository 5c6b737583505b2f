"""Baskets and edges, as people save and type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mllab.data.lists import numbered, text_of, typed_rows, written
from mllab.data.reading.files import read_text
from mllab.data.reading.options import Options
from mllab.text import InputError, say

BASKETS = [["a", "b", "c"], ["b"], ["a", "c"], ["b", "c", "d"], ["c", "d"]]
PLAIN = "a,b,c\nb\na,c\nb,c,d\nc,d\n"


def read(text, kind=None):
    reading = read_text("", text, Options(kind=kind))
    return reading.report, typed_rows(text_of(reading.data))


@pytest.mark.parametrize(
    "text",
    [
        *(PLAIN.replace(",", separator) for separator in (",", ";", "\t", " ", ", ", "，", "、")),
        "a,b,c\nb,,\na,c,\n\nb,c,d\nc,d,\n",
        "Sales of last week\n" + PLAIN,
        "item1,item2,item3\n" + PLAIN,
        "items\n" + PLAIN,
        "Groceries\n" + PLAIN,
        "a,b,c\nb,NA,NA\na,c,NA\nb,c,d\nc,d,NA\n",
        "a，b，c\nb\na,c\nb,c,d\nc,d\n",
        "".join(f"T{i}: {', '.join(b)}\n" for i, b in enumerate(BASKETS)),
        f"```csv\n{PLAIN}```\n",
        "".join(f"T{i}00,{','.join(b)}\n" for i, b in enumerate(BASKETS)),
        "TID,items\n" + "".join(f'{i},"{{{", ".join(b)}}}"\n' for i, b in enumerate(BASKETS)),
        "order,product\n" + "".join(f"{i},{item}\n" for i, b in enumerate(BASKETS) for item in b),
    ],
)
def test_baskets_are_recognised_in_every_form(text):
    report, rows = read(text)
    assert report.kind == "baskets" and rows == BASKETS


LONG = [(i, item) for i, basket in enumerate(BASKETS) for item in basket]
TICKS = [",".join(str(int(i in basket)) for i in "abcd") + "\n" for basket in BASKETS]


@pytest.mark.parametrize(
    "text",
    [
        "V1,V2,V3\na,b,c\nb,,\na,c,\nb,c,d\nc,d,\n",
        ",0,1,2\n0,a,b,c\n1,b,,\n2,a,c,\n3,b,c,d\n4,c,d,\n",
        "".join(f"T{i}\t{', '.join(b)}\n" for i, b in enumerate(BASKETS)),
        "TID,items\n" + "".join(f"{i},{' '.join(b)}\n" for i, b in enumerate(BASKETS)),
        "".join(f"{i},{item}\n" for i, item in LONG),
        "Date,Item,Transaction\n" + "".join(f"2020-01-01,{item},{i}\n" for i, item in LONG),
        "Member_number,itemDescription\n" + "".join(f"{i},{item}\n" for i, item in LONG),
        "Shop\nwho,a,b,c,d\n" + "".join(f"{name},{row}" for name, row in zip("PQRSU", TICKS, strict=True)),
    ],
)
def test_tables_of_baskets_are_read_in_every_form(text):
    assert read(text, "baskets")[1] == BASKETS


def test_a_doubtful_row_is_named_and_can_be_kept():
    assert "Groceries" in say(read("Groceries\n" + PLAIN)[0].warnings[0])
    assert len(read_text("", "caviar\n" + PLAIN, Options(header=False, kind="baskets")).data) == 6
    assert "Row 1 is read as a basket" in say(read("Sales, March\n" + PLAIN)[0].warnings[0])
    assert read('id,item\n1,"salt, fine"\n1,tea\n', "baskets")[1] == [["salt, fine", "tea"]]
    with pytest.raises(InputError, match="Row 3 has no id"):
        read("id,item\n1,a\n,b\n1,c\n", "baskets")
    with pytest.raises(InputError, match="names the items"):
        read("".join(TICKS), "baskets")


def test_a_table_gives_baskets_only_when_asked():
    ticks = "a,b,c,d\n" + "".join(",".join(str(int(i in b)) for i in "abcd") + "\n" for b in BASKETS)
    assert read_text("", ticks).report.kind == "table" and read(ticks, "baskets")[1] == BASKETS
    report, rows = read("sky,wind\nsun,yes\nrain,?\nsun,no\n", "baskets")
    assert rows == [["sky=sun", "wind=yes"], ["sky=rain"], ["sky=sun", "wind=no"]] and report.warnings


@pytest.mark.parametrize(
    "text",
    [
        "from,to\n01,1\n1,NA\n",
        "Target;Source\n1;01\nNA;1\n",
        "My links\n\n起点,终点\n01,1\n1,NA\n",
        "01 1\n1 NA\n",
        "01 -> 1\n1 -> NA\n",
        "01→1\n1→NA\n",
        "01: 1\n1: NA\n",
        "# A graph\n# FromNodeId\tToNodeId\n01\t1\n1\tNA\n",
    ],
)
def test_edges_keep_their_names_and_direction(text):
    assert read(text, "edges")[1] == [["01", "1"], ["1", "NA"]]


def test_edges_are_known_by_their_header_and_weights_are_not_dropped_in_silence():
    assert read_text("", "from,to\nA,B\nB,C\n").report.kind == "edges"
    assert read("from,to,weight\nA,B,2\n", "edges")[0].warnings
    with pytest.raises(InputError, match="Row 2 has more than two"):
        read("A,B\nB,C,D\n", "edges")


@given(st.lists(st.lists(st.text('ab ,;"→', min_size=1).filter(lambda s: s == s.strip()), min_size=1)))
def test_any_names_survive_being_written(rows):
    assert typed_rows(written(rows)) == rows


def test_letter_case_makes_no_new_name_and_is_remarked_on():
    names, rows, notes = numbered(typed_rows("Milk I10; I2 milk"))
    assert (names, rows, len(notes)) == (["I2", "I10", "Milk"], [[2, 1], [0, 2]], 1)
