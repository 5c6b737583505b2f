import csv

import numpy as np
import pytest

from mllab.data import edits, table_edits
from mllab.data.generators import GENERATORS, Recipe
from mllab.data.reading.files import read_file
from mllab.data.writing import write_csv
from mllab.text import InputError
from tests.helpers import points, run, table


@pytest.mark.parametrize("name", GENERATORS)
def test_generators_follow_size_seed_and_noise(name):
    first = Recipe(name, 57).make().xy
    assert first.shape == (57, 2) and len(Recipe(name, 1).make()) == 1
    assert np.array_equal(first, Recipe(name, 57).make().xy)
    assert not any(
        np.array_equal(first, other.make().xy) for other in (Recipe(name, 57, seed=1), Recipe(name, 57, 0.9))
    )


def test_drawing_on_a_table_keeps_its_other_columns():
    data = edits.add_points(table("a,b,note,class\n1,2,p,u\n3,4,q,v\n"), np.array([[5.0, 6.0]]), 2)
    assert [column.cell(2) for column in data.columns] == ["5", "6", "", "C"]
    assert [column.cell(1) for column in data.columns] == ["3", "4", "q", "v"]


def test_a_pasted_block_fits_or_changes_nothing():
    data = points([[1, 2]])
    assert table_edits.type_in(data, 0, 0, [["3", "4,5"], ["6", ""]]).xy[:, 1] == pytest.approx(
        [4.5, np.nan], nan_ok=True
    )
    for block in ([["1", "x"]], [["1", "2", "3"]], [["1,234"]]):
        with pytest.raises(InputError):
            table_edits.type_in(data, 0, 0, block)


def test_columns_change_kind_come_and_go_with_their_roles():
    data = table("a,b,c,class\n1,2,7,u\n3,,8,v\n")
    nominal = table_edits.switch_kind(data, 1)
    assert nominal.drawn == (0, 2)
    assert np.array_equal(table_edits.switch_kind(nominal, 1).columns[1].values, [2, np.nan], equal_nan=True)
    assert table_edits.remove_column(data, 0).classes == ("u", "v")
    assert table_edits.type_in(table_edits.add_column(data), 0, 4, [["word"]]).columns[4].levels == ("word",)
    with pytest.raises(InputError, match="Row 1"):
        table_edits.switch_kind(data, 3)


def test_csv_keeps_formulas_as_text_and_numbers_exact(tmp_path):
    data = table("=a,b,class\n-1.5,0.1,=1+1\n1e-12,,@x\n3,4,瓜\n")
    write_csv(tmp_path / "out.csv", data.columns)
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert rows == [["'=a", "b", "class"], ["-1.5", "0.1", "'=1+1"], ["1e-12", "", "'@x"], ["3", "4", "瓜"]]
    assert np.array_equal(read_file(tmp_path / "out.csv").data.xy, data.xy, equal_nan=True)


def test_preparation_learns_from_the_training_rows_alone():
    job = run("cart", Recipe("blobs", 200).make(), normalise="zscore", sample=100, holdout=0.2).lesson.job
    assert len(job.X) + len(job.test.X) == 100 and len(job.test.X) == pytest.approx(20, abs=2)
    assert not set(job.train.rows) & set(job.test.rows)
    assert (job.X.mean(axis=0), job.X.std(axis=0)) == (pytest.approx([0, 0]), pytest.approx([1, 1]))
    X = run("kmeans", normalise="minmax").lesson.job.X
    assert (X.min(axis=0).tolist(), X.max(axis=0).tolist()) == ([0, 0], [1, 1])
