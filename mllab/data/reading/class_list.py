"""A class list: a table whose first column names the students."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mllab.data.reading.files import read_cells
from mllab.data.reading.layout import TITLES, Row, skipped, usual
from mllab.data.reading.options import Options, Report
from mllab.text import InputError, Words, tr

MOST_STUDENTS, MOST_DETAILS, LONGEST_NAME, MAX_BYTES = 2000, 8, 200, 5 * 2**20
# Every name is different, so a header cannot be told from the rows below it as it can in other tables.
_HEADING = re.compile(
    r"((student|learner|pupil|candidate|participant|full|first|last|given|family|preferred|display|user|sur|fore|login"
    r"|sis|matric(ulation)?|roll|reg(istration)?|e?mail|address|name|number|num|nr|no|id|identifier|sid|uid|netid"
    r"|class|group|section|list|roster)s?)+"
    r"|(学生|学员|考生|姓名|名字|名单|学号|学籍号|编号|序号|工号|账号|用户名|班级|邮箱|學生|學號|編號|序號)+"
)
_COUNTER = ("", "no", "nr", "num", "number", "row", "index", "sn", "sno", "slno", "序号", "编号", "序號")


class Student(NamedTuple):
    name: str
    details: tuple[str, ...] = ()  # the rest of the row


@dataclass(frozen=True)
class ClassList:
    students: tuple[Student, ...]
    columns: tuple[str, ...] = ()  # of the details
    header: bool = False
    warnings: Sequence[Words] = ()

    @property
    def summary(self) -> Words:
        """Enough to see that no header was taken for a student, nor a student for a header."""
        first, last = self.students[0].name, self.students[-1].name
        return tr("Students: {count}, from “{first}” to “{last}”.", count=len(self.students), first=first, last=last)


def read_class_list(path: Path, options: Options | None = None) -> ClassList:
    options, report = options or Options(), Report()
    tidied = (Row(row.line, list(map(_tidy, row.cells))) for row in read_cells(path, options, report, MAX_BYTES))
    header, body = _parted([row for row in tidied if row.filled], options.header, report)
    if not body:
        raise InputError(tr("“{name}” names no student.", name=path.name))
    if len(body) > MOST_STUDENTS:
        raise InputError(
            tr(
                "“{name}” has {count} students; the limit is {most}.",
                name=path.name,
                count=len(body),
                most=MOST_STUDENTS,
            )
        )
    used = sorted({i for row in body for i, cell in enumerate(row.cells) if cell})
    if len(used) > 1 and _counts_rows(header, body, used[0]):
        report.warnings.append(tr("The first column only counts the rows, so the second names the students."))
        del used[0]
    first, *rest = used[: 1 + MOST_DETAILS]
    students = tuple(Student(_name(row, first), tuple(_cell(row, i)[:LONGEST_NAME] for i in rest)) for row in body)
    columns = tuple(_cell(header, i)[:LONGEST_NAME] or f"column {i + 1}" for i in rest)
    return ClassList(students, columns, header is not None, report.warnings)


def _tidy(cell: str) -> str:
    """On one line, without the unseen characters that come with pasting."""
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    return "".join(c for c in text if unicodedata.category(c) not in ("Cc", "Cs") and c not in "\ufeff\u200b").strip()


def _cell(row: Row | None, column: int) -> str:
    return row.cells[column] if row and column < len(row.cells) else ""


def _bare(cell: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell).casefold())


def _name(row: Row, column: int) -> str:
    if not 0 < len(name := _cell(row, column)) <= LONGEST_NAME:
        raise InputError(tr("Row {row} needs a name of 1 to {most} characters.", row=row.line, most=LONGEST_NAME))
    return name


def _parted(rows: list[Row], headed: bool | None, report: Report) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the students. What stands above either is a title."""
    if not rows or headed is False:
        return None, rows
    top, width = rows[: TITLES + 1], usual([len(row.filled) for row in rows])
    at = next((i for i, row in enumerate(top) if _is_heading(row) and 2 * len(row.filled) > min(width, 2)), None)
    first = at or 0
    if at is None:
        lone = next((i for i, row in enumerate(top) if len(row.filled) > 1), 0)
        first = lone if lone and all(len(row.filled) > 1 for row in rows[lone:]) else 0
    for row in rows[:first]:
        skipped(row, report)
    if at is None and not (headed or _unlike(rows[first], rows[first + 1 :])):
        return None, rows[first:]
    return rows[first], [row for row in rows[first + 1 :] if row.filled != rows[first].filled]


def _is_heading(row: Row) -> bool:
    """A later column may hold such a word by chance, as "Student" does under "Role"."""
    known = [bool(_HEADING.fullmatch(_bare(cell)[:40])) or cell == "#" for cell in row.filled]
    return known[0] or sum(known) > 1


def _unlike(row: Row, below: Sequence[Row]) -> bool:
    """It has plain words above a column of numbers or addresses, and none of those itself."""
    coded = re.compile(r"[\d@]").search
    columns = (i for i, cell in enumerate(row.cells) if cell and all(coded(_cell(other, i)) for other in below))
    return len(below) > 1 and not any(map(coded, row.cells)) and next(columns, None) is not None


def _counts_rows(header: Row | None, body: Sequence[Row], column: int) -> bool:
    cells = [_cell(row, column) for row in body]
    counting = any(cells == [str(start + i) for i in range(len(body))] for start in (0, 1))
    return counting and _bare(_cell(header, column)) in _COUNTER
