"""The textbook examples and the awkward files of the reference folder, through the command line."""

import json
from functools import reduce

import numpy as np
import pytest

from mllab import catalogue
from mllab.cli import main
from tests.helpers import REFERENCE

BUILT = {entry.id for entry in catalogue.ENTRIES}


def cases(folder):
    path = REFERENCE / folder / "cases.json"
    if not path.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason="the reference folder is absent"))]
    found = json.loads(path.read_text(encoding="utf-8"))
    return [pytest.param(case, id=case["id"]) for case in found if case.get("lesson", "kmeans") in BUILT]


def groups(labels):
    first = {}
    return [label if label == -1 else first.setdefault(label, len(first)) for label in labels]


def check(case, arguments, capsys):
    status, printed = main([*arguments, "--json"]), capsys.readouterr()
    if "refused" in case:
        assert status == 2 and case["refused"] in printed.err
        return
    assert status == 0, printed.err
    for wanted in case["expect"]:
        path = wanted["path"]
        found = reduce(
            lambda at, key: at[int(key) if isinstance(at, list) else key], path.split("."), json.loads(printed.out)
        )
        if "partition" in wanted:
            assert groups(found) == groups(wanted["partition"]), path
        elif "itemsets" in wanted:
            assert sorted([sorted(each["items"]), each["count"]] for each in found) == sorted(wanted["itemsets"]), path
        elif "length" in wanted:
            assert len(found) == wanted["length"], path
        elif "tolerance" in wanted:
            np.testing.assert_allclose(
                found, wanted["value"], rtol=0, atol=wanted["tolerance"], err_msg=path, strict=False
            )
            assert np.shape(found) == np.shape(wanted["value"]), path
        else:
            assert found == wanted["value"], path


@pytest.mark.parametrize("case", cases("textbook"))
def test_textbook(case, capsys):
    data = ["--data", str(REFERENCE / "textbook" / case["file"])] if case["file"] else []
    check(case, ["run", case["lesson"], *data, *case["args"]], capsys)


@pytest.mark.parametrize("case", cases("awkward"))
def test_awkward(case, capsys):
    command, path = case["args"], str(REFERENCE / "awkward" / case["file"])
    check(case, [*command, path] if command == ["info"] else [*command, "--data", path], capsys)
