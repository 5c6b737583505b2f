"""Every lesson's starter file."""

import ast
import json
from pathlib import Path

import pytest

from mllab import catalogue
from mllab.documents.experiment import Experiment
from mllab.documents.program import Program, read_program
from mllab.runs.own.checking import check
from mllab.runs.own.differences import AXES
from mllab.runs.own.starters import keys_of, starter
from mllab.runs.recordings import recording_of
from mllab.text import say

SAMPLES = Path(__file__).parents[1] / "samples" / "starters"
RELEASED = json.loads((SAMPLES / "functions.json").read_text(encoding="utf-8"))
LESSONS = [entry.id for entry in catalogue.ENTRIES]
# One number of the answer goes wrong: by 1%, by one whole, or for a choice, to the next.
MISTAKE = """
right = {name}

def spoilt(answer):
    answer = np.array(answer)
    flat = answer.reshape(-1)
    for i in np.flatnonzero(np.isfinite(flat) & ((flat != 0) | (flat.dtype.kind != "f")))[-1:]:
        flat[i] = {{"f": flat[i] * 1.01, "b": not flat[i]}}.get(answer.dtype.kind, flat[i] + 1)
    return answer

def {name}(*arguments):
    answer = right(*arguments)
    return (*answer[:-1], spoilt(answer[-1])) if isinstance(answer, tuple) else spoilt(answer)
"""


@pytest.fixture
def checked(tmp_path):
    def checked(source):
        (path := tmp_path / "mine.py").write_text(source, encoding="utf-8")
        return check(read_program(path), lambda text: None)

    return checked


def by_hand(lesson):
    source, own = (SAMPLES / "by_hand.py").read_text(encoding="utf-8"), "__" + lesson.replace("-", "_")
    source += "".join(f"\n{name} = {name}{own}" for name in RELEASED[lesson] if name + own in source)
    return f'{source}\nLESSON = "{lesson}"\n'


def trouble(found):
    return "" if found.run is None else f"{say(found.case)}: {say(found.run.ending.message)}{found.run.ending.details}"


def test_each_starter_needs_only_numpy_and_describes_its_functions():
    for lesson in LESSONS:
        tree, keys = ast.parse(starter(lesson)), keys_of(lesson)
        assert [a.name for n in tree.body if isinstance(n, ast.Import | ast.ImportFrom) for a in n.names] == [
            "math",
            "numpy",
        ]
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        assert [f.name for f in functions] == [key.name for key in keys] == RELEASED[lesson]
        assert all(len(ast.get_docstring(f)) > 50 and len(f.body) == 2 for f in functions), lesson
        assert {name for key in keys for name in (*key.axes, key.picks) if name} <= AXES.keys()


@pytest.mark.sweep(one_in=20)
@pytest.mark.parametrize("lesson", LESSONS)
def test_untouched_fails_and_solved_passes(lesson, checked):
    untouched = checked(starter(lesson, language="zh"))
    assert "is not written yet" in trouble(untouched) and "mine.py, line " in trouble(untouched)
    solved = checked(starter(lesson, solved=True))
    assert not trouble(solved) and solved.cases >= 3


@pytest.mark.sweep(one_in=20)
@pytest.mark.parametrize("lesson", RELEASED)
def test_an_independent_solution_passes(lesson, checked):
    assert not trouble(checked(by_hand(lesson)))


@pytest.mark.slow
@pytest.mark.parametrize("lesson", RELEASED)
def test_it_agrees_through_a_whole_run(lesson):
    program = Program(SAMPLES / "by_hand.py", by_hand(lesson).encode(), lesson)
    run = recording_of(Experiment.start(lesson).with_program(program).base).finish()
    assert "agrees" in say(run.verdict), say(run.ending.message)


@pytest.mark.sweep(one_in=25)
@pytest.mark.parametrize("lesson, name", [(lesson, name) for lesson in RELEASED for name in RELEASED[lesson]])
def test_a_mistake_in_any_function_is_caught(lesson, name, checked):
    found = checked(starter(lesson, solved=True) + MISTAKE.format(name=name))
    assert found.run is not None and found.run.ending.name == "differs", trouble(found)
    assert found.run.slip.function == name and "yours" in trouble(found)
    for step in range(len(found.run))[-2:]:
        assert found.run.frame(step).plots
