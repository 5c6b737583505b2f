"""`mllab assign`, `mllab answer` and `mllab grade`."""

import re
import sys
import unicodedata
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mllab.cli import sources
from mllab.cli.exporting import progress_shown
from mllab.data.reading.class_list import read_class_list
from mllab.documents.assignments import key as keys
from mllab.documents.assignments import paper as papers
from mllab.documents.assignments.paper import Answer, Paper, Posed, is_given
from mllab.documents.assignments.stored import Said, worded
from mllab.runs.assignments import grading, reporting, setting
from mllab.runs.assignments.answering import read_answer
from mllab.text import InputError, Words, dotted, join, percent, say, tr

WORST = 10  # steps that the plain report lists


def assign(options: Namespace) -> int:
    class_list = read_class_list(options.students, sources.reading_options(options))
    chosen = setting.Assignment(tuple(options.lessons), class_list, options.problems, options.title, options.seed)
    with progress_shown():
        made = setting.assign(chosen, options.out)
    for warning in (*class_list.warnings, *made.warnings):
        _print(warning, options.lang, sys.stderr)
    if options.json:
        students = [{"name": name, "file": file} for name, file in made.files]
        sources.print_json({"key": str(made.key), "problems": made.problems, "students": students})
    else:
        _print(join(class_list.summary, made.summary), options.lang)
    return 0


def grade(options: Namespace) -> int:
    if options.out:
        reporting.check_name(options.out)
    with progress_shown():
        key = options.key or keys.beside(options.folder)
        grades = grading.grade(options.folder, key, [options.out] if options.out else [])
    if options.out:
        reporting.write_marks(options.out, grades, options.lang)
    for name, remark in grades.remarks:
        _print(dotted(name, remark), options.lang, sys.stderr)
    if options.json:
        sources.print_json(reporting.as_json(grades, options.lang))
        return 0
    for result in () if options.out else grades.students:
        _print(f"{'–' if result.score is None else f'{result.score:g}':>7} / {result.out_of}  {result.known_as}")
    _print(grades.summary, options.lang)
    for each in grades.steps[:WORST]:
        _print(dotted(tr("{share} right", share=f"{percent(each.share):>6}"), each.title), options.lang)
    return 0


def answer(options: Namespace) -> int:
    path, language = options.file, options.lang
    paper = papers.load(path)
    if given := dict(_given(paper, number, typed) for number, typed in options.set):
        paper = papers.store_answers(path, paper, given)
    if options.pictures:
        from mllab.export.problems import write_pictures  # Qt, which the rest does without

        write_pictures(options.pictures, paper, language)
    if options.json:
        problems = [_described(paper, i, language) for i in range(len(paper.problems))]
        sources.print_json({"title": paper.title, "name": paper.name, "problems": problems})
        return 0
    _print(dotted(paper.title, paper.name))
    for i in given or range(len(paper.problems)):
        if options.ask and is_given(paper.answers[i]):
            continue
        _print("\n".join(_shown(paper, i, language)))
        try:
            paper = _asked(path, paper, i, language) if options.ask else paper
        except EOFError:
            break
    print()
    _print(paper.progress, language)
    return 0


def _print(words: Words, language: str = "en", stream: Any = None) -> None:
    """A file's text cannot give the terminal orders."""
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", say(words, language)), file=stream)


def _given(paper: Paper, number: str, typed: str) -> tuple[int, Answer]:
    if not (re.fullmatch(r"\d{1,4}", number) and 1 <= int(number) <= len(paper.problems)):
        raise InputError(tr("The problems are numbered from 1 to {count}.", count=len(paper.problems)))
    problem = paper.problem(int(number) - 1)
    try:
        return int(number) - 1, read_answer(problem, typed)
    except InputError as error:
        raise InputError(dotted(tr("Problem {n}", n=int(number)), error.message)) from None


def _asked(path: Path, paper: Paper, index: int, language: str) -> Paper:
    """Each answer is saved at once. An empty line passes on."""
    problem = paper.problem(index)
    while typed := input("> ").strip():
        try:
            given = read_answer(problem, typed)
        except InputError as error:
            _print(error.message, language)
        else:
            return papers.store_answers(path, paper, {index: given})
    return paper


def _described(paper: Paper, index: int, language: str) -> dict[str, Any]:
    def text(words: Said) -> str:
        return say(worded(words), language)

    problem = paper.problem(index)
    given = _own_answer(problem, paper.answers[index])
    return {
        "number": index + 1,
        "title": text(problem.title),
        "prompt": text(problem.prompt),
        "formula": problem.formula,
        "facts": [list(map(text, row)) for row in problem.facts],
        "options": [text(option.text) for option in problem.options],
        "blanks": list(map(text, problem.blanks)),
        "hint": text(problem.hint),
        "answer": f"[{given + 1}]" if isinstance(given, int) else given and "; ".join(given),
    }


def _own_answer(problem: Posed, given: Answer) -> Answer:
    return given if problem.takes(given) and is_given(given) else None


def _shown(paper: Paper, index: int, language: str) -> Iterator[str]:
    told = _described(paper, index, language)
    yield f"\n{told['number']}. {told['title']}\n{told['prompt']}"
    yield from (f"    ${line}$" for line in told["formula"])
    widths = [max(_width(row[c]) for row in told["facts"]) for c in range(min(map(len, told["facts"]), default=0))]
    for row in told["facts"]:
        yield "    " + "  ".join(cell + " " * (w - _width(cell)) for cell, w in zip(row, widths, strict=False)).rstrip()
    yield from (f"  [{n}] {text}" for n, text in enumerate(told["options"], 1))
    if told["blanks"]:
        yield "  " + "; ".join(f"{name} = ?" for name in told["blanks"]) + "    " + told["hint"]
    if told["answer"]:
        yield "  " + say(tr("You said {answer}.", answer=told["answer"]), language)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
