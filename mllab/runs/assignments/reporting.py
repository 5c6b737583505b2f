"""The marks as a table and as JSON."""

from pathlib import Path
from typing import Any

from mllab.data.writing import write_rows
from mllab.documents.assignments.stored import worded
from mllab.runs.assignments.grading import OUTCOMES, Grades, Result
from mllab.text import InputError, say, tr


def check_name(path: Path) -> None:
    """So that neither a key nor a student's file can be written over."""
    if path.suffix.lower() != ".csv":
        raise InputError(tr("The name of the marks' file must end in .csv."))


def write_marks(path: Path, grades: Grades, language: str = "en") -> None:
    check_name(path)
    count = grades.students[0].out_of
    own = ["score", "out_of", "problem", "note", "file", *(f"q{n}" for n in range(1, count + 1))]
    details = [f"{name} (class list)" if name.casefold() in ("name", *own) else name for name in grades.columns]

    def row(result: Result) -> list[str]:
        marks = [f"{round(marked.credit, 4):g}" for marked in result.marks] or [""] * count
        score = "" if result.score is None else f"{result.score:.10g}"
        told = say(result.problem, language), say(result.note, language)
        return [result.name, score, str(count), *told, result.file, *result.details, *marks]

    write_rows(path, ["name", *own[:5], *details, *own[5:]], map(row, grades.students))


def as_json(grades: Grades, language: str) -> dict[str, Any]:
    students = [
        {
            "name": result.name,
            "score": result.score,
            "out_of": result.out_of,
            "problem": say(result.problem, language) or None,
            "note": say(result.note, language) or None,
            "file": result.file or None,
            "marks": [round(marked.credit, 4) for marked in result.marks],
        }
        for result in grades.students
    ]
    steps = [
        {"lesson": each.step.lesson, "phase": each.step.phase, "title": say(worded(each.step.title), language)}
        | {outcome: each.counts[outcome] for outcome in OUTCOMES}
        | {"slip": say(each.slip, language) or None}
        for each in grades.steps
    ]
    strays = [{"file": file, "problem": say(why, language)} for file, why in grades.strays]
    return {"students": students, "steps": steps, "other_files": strays}
