import ntpath
from pathlib import PureWindowsPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import Workbook

from mllab.data.reading.class_list import Student, read_class_list
from mllab.data.reading.options import Options
from mllab.runs.assignments.naming import file_names, told_apart
from mllab.text import InputError

TWO = ["Ada Lovelace", "Alan M. Turing"]


def names_in(tmp_path, text, encoding="utf-8", **options):
    (path := tmp_path / "class.csv").write_bytes(text.encode(encoding))
    return [student.name for student in read_class_list(path, Options(**options)).students]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ada Lovelace\nAlan M. Turing", TWO),
        ("Full Name\r\n\r\n Ada\u00a0 Lovelace \r\nAlan M. Turing\r\n\r\n", TWO),
        ("Machine learning, spring\nStudent\nAda Lovelace\nAlan M. Turing\n", TWO),
        ("Week 3;;\nNAME;Mail;Role\nAda Lovelace;a@b;Student\nAlan M. Turing;c@d;Student\n;;\n", TWO),
        ("Ada Lovelace,Student\nAlan M. Turing,Student\n", TWO),
        ("Teilnehmer\tNummer\nAda Lovelace\t12\nAlan M. Turing\t13\n", TWO),
        ("#,name\n1,Ada Lovelace\n2,Alan M. Turing\n", TWO),
        ("name,mail\nAda Lovelace\nAlan M. Turing\n", TWO),
        ("name\nAda Lovelace\nname\nAlan M. Turing\n", TWO),
        ('"Lovelace, Ada"\n"Turing, Alan"\n', ["Lovelace, Ada", "Turing, Alan"]),
        ("id\n1\n2\n", ["1", "2"]),
        ("007\n07\n7\n20230000000000000001\n1e5\n", ["007", "07", "7", "20230000000000000001", "1e5"]),
        ("Na\nNull\nNone\nSum\nli na\nLi Na\n#1\n", ["Na", "Null", "None", "Sum", "li na", "Li Na", "#1"]),
        ("Ada", ["Ada"]),
    ],
)
def test_a_list_as_people_save_it(tmp_path, text, names):
    assert names_in(tmp_path, text) == names


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_chinese(tmp_path, encoding):
    text = "序号,姓名,学号\n1,张三,001\n2,李四,002\n3,欧阳娜娜,003\n"
    assert names_in(tmp_path, text, encoding) == ["张三", "李四", "欧阳娜娜"]
    assert names_in(tmp_path, "王伟\n刘芳\n", encoding) == ["王伟", "刘芳"]


def test_the_header_can_be_overruled(tmp_path):
    assert names_in(tmp_path, "Wer\nAda\n", header=True) == ["Ada"]
    assert names_in(tmp_path, "Sid\nAda\n", header=False) == ["Sid", "Ada"]


def test_a_workbook(tmp_path):
    book = Workbook()
    for row in (["名单"], ["学号", "姓名"], ["0012", "张三"], [20230013, "张三"]):
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    found = read_class_list(tmp_path / "class.xlsx")
    assert found.students == (Student("0012", ("张三",)), Student("20230013", ("张三",))) and found.columns == ("姓名",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name\n", "no student"), ("name,id\nA,1\n,2\n", "Row 3"), ("x" * 201, "Row 1"), ("A\n" * 2001, "limit is 2")],
    ids=range(4),
)
def test_refusals(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        names_in(tmp_path, text)


def test_namesakes_are_told_apart():
    students = [Student("Li", ("x", "7")), Student("Bo"), Student("LI", ("x", "8")), Student("Bo"), Student("Al")]
    assert told_apart(students) == ["Li - 7", "Bo - 1", "LI - 8", "Bo - 2", "Al"]


@given(st.lists(st.text(max_size=120), max_size=8))
@example(["CON", "nul.txt", "com¹", "..", "../x", "a/b", "A\\B", "a_b", "é", "e\u0301", "É.", "张" * 200, "张" * 199])
def test_file_names_are_safe_and_distinct(names):
    files = file_names(names)
    assert len({name.lower().replace("e\u0301", "é") for name in files}) == len(names)
    for name in files:
        assert len(name.encode()) < 120 and name[0] not in ". -" and not set(name) & set('<>:"/\\|?*\0\n')
        assert not (ntpath.isreserved(name) if hasattr(ntpath, "isreserved") else PureWindowsPath(name).is_reserved())
