import json

from mllab.data.reading.class_list import ClassList, Student
from mllab.documents.assignments import key as keys
from mllab.documents.assignments import paper as papers
from mllab.runs.assignments.setting import Assignment, assign


def handed_out(folder, names=("Ann", "Bo", "张三"), lessons=("kmeans",), each=2, seed=1):
    return assign(Assignment(tuple(lessons), ClassList(tuple(map(Student, names))), each, seed=seed), folder)


def right_answer(solved):
    return solved.right[0] if solved.options else tuple(repr(blank.by_hand) for blank in solved.blanks)


def answer(path, answers):
    papers.store_answers(path, papers.load(path), answers)


def answer_rightly(folder):
    for entry in keys.load(keys.beside(folder)).students:
        answer(folder / entry.file, dict(enumerate(map(right_answer, entry.problems))))


def edit(path, change):
    content = json.loads(path.read_bytes())
    change(content)
    path.write_text(json.dumps(content, indent=1, sort_keys=True), encoding="utf-8-sig", newline="\r\n")
