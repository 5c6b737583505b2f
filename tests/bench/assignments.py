"""Setting and marking for 300 students. The baselines are the bare problems, and parsing the same files as JSON."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from mllab.documents.assignments.key import beside
from mllab.runs.assignments.grading import grade
from mllab.runs.assignments.reporting import write_marks
from mllab.runs.worksheet import Worksheet, practised, problems
from tests.assignments.helpers import answer_rightly, handed_out
from tests.bench.timing import median_ms

NAMES = [f"Student {n}" for n in range(300)]


def compare(lessons, folder):
    def marking(_):
        grades = grade(folder, beside(folder))
        write_marks(folder.with_suffix(".csv"), grades)
        assert all(result.score == result.out_of for result in grades.students)

    problems(Worksheet(lessons))  # loads the lessons
    setting = median_ms(lambda _: handed_out(folder, NAMES, lessons), 1)
    bare = len(NAMES) / 30 * median_ms(lambda _: [len(problems(Worksheet(lessons, seed))) for seed in range(30)], 1)
    answer_rightly(folder)
    parsing = median_ms(lambda _: [len(json.loads(path.read_bytes())) for path in folder.iterdir()], 3)
    size = {
        "lessons": " ".join(lessons),
        "problems_each": 2 * len(lessons),
        "MB": sum(path.stat().st_size for path in folder.iterdir()) / 1e6,
    }
    return [
        {"job": job, **size, "seconds": ours / 1000, "baseline_seconds": theirs / 1000, "ratio": ours / theirs}
        for job, ours, theirs in (("assign", setting, bare), ("grade", median_ms(marking, 3), parsing))
    ]


def measure():
    lessons = tuple(entry.id for entry in practised())
    with TemporaryDirectory() as home:
        return compare(lessons[2 :: len(lessons) // 5][:5], Path(home, "week"))
