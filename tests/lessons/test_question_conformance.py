"""What every lesson must do with its questions."""

import re
from functools import cache
from itertools import chain

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter

from mllab import catalogue
from mllab.lessonkit.parameters import Choice, Grid
from mllab.plots.board import paint_panels
from mllab.plots.panel import Showing
from mllab.runs.drilling import FEW
from mllab.runs.marking import accepts
from mllab.runs.recorder import Recording
from mllab.scene.frame import PLANE, Pointer, View
from mllab.scene.marks import Labels, Matrix, Rule
from mllab.scene.question import posed, worked
from mllab.text import LANGUAGES, number, say
from mllab.workers.typesetter import typeset
from tests.helpers import experiment, run
from tests.lessons.student import WAYS, calculate
from tests.lessons.test_conformance import AWKWARD, STYLE, about, awkward_values, demonstrations, slots_of

pytestmark = pytest.mark.usefixtures("qapp")
SOME = pytest.mark.sweep(one_in=10)
PRACTICE = View(fine=False, practice=True)


@pytest.fixture(params=[e.id if e.id in WAYS else pytest.param(e.id, marks=SOME) for e in catalogue.ENTRIES])
def lesson(request):
    return request.param


def questions(recording, steps=45):
    found = ((i, recording.ask(i, PRACTICE)) for i in range(min(len(recording), steps)))
    return {i: question for i, question in found if question}


@cache
def demonstrated(lesson):
    return [(r, i, question) for r in demonstrations(lesson) for i, question in questions(r).items()]


def check(question):
    assert bool(question.options) != bool(question.blanks)
    assert len({len(row) for row in question.facts}) <= 1
    assert len(question.facts) <= 6 and all(len(row) <= 13 for row in question.facts)
    for language in LANGUAGES:
        assert all(say(words, language) for words in (question.prompt, question.working, question.answer))
        assert len({say(option.text, language) for option in question.options}) == len(question.options)
    if question.options:
        assert 2 <= len(question.options) <= (FEW + 1 if question.sets else 5)  # a move on a small matrix
        assert any(option.right for option in question.options)
    for blank in question.blanks:
        assert accepts(blank, repr(blank.value))
        assert accepts(blank, number(blank.by_hand, blank.digits))
        assert accepts(blank, say(blank.solved).rpartition(" = ")[2])
        assert not accepts(blank, repr(1.3 * (abs(blank.value) + abs(blank.by_hand)) + 1))


def test_it_asks_at_once_and_every_question_is_well_formed(lesson):
    asked = questions(demonstrations(lesson)[0])
    assert len(asked) >= 2 and (lesson not in WAYS or min(asked) <= 3)
    for *_, question in demonstrated(lesson):
        check(question)


def test_few_choices_are_ties(lesson):
    rights = [sum(option.right for option in q.options) for *_, q in demonstrated(lesson) if q.options]
    assert sum(count > 1 for count in rights) <= len(rights) / 2


def test_the_numbers_given_lead_to_the_next_state(lesson):
    """But for their rounding, which counts against the largest number in the working."""
    for *_, question in demonstrated(lesson):
        terms = re.findall(r"\d+\.?\d*(?:e-?\d+)?", say(question.working).replace("−", "-"))
        for blank in () if question.general else question.blanks:
            near = pytest.approx(blank.value, rel=0.03, abs=0.005 * min(max(map(float, terms), default=1), 10))
            assert blank.by_hand == near, say(question.prompt)


def test_a_calculator_and_the_question_are_enough(lesson):
    for *_, question in demonstrated(lesson):
        if question.general and question.blanks:
            for blank, found in zip(question.blanks, calculate(question), strict=True):
                assert found == pytest.approx(blank.value, rel=0.011), say(question.prompt)
                assert accepts(blank, repr(found))
        elif question.general:
            assert {say(option.text): option.right for option in question.options}[calculate(question)]


def test_the_working_ends_in_the_answer(lesson):
    for *_, question in demonstrated(lesson):
        for blank, line in zip(question.blanks, say(question.working).split("\n"), strict=False):
            assert not question.general or accepts(blank, line.rpartition(" = ")[2]), line


def words_of(frame):
    told = frame.explanation
    yield from (told.heading, told.caption, *told.symbols, *told.filled, *(value for _, value in frame.scores))
    for mark in (mark for plot in frame.plots.values() for mark in plot.marks):
        if isinstance(mark, Labels | Matrix | Rule):
            yield from chain(*mark.cells) if isinstance(mark, Matrix) else np.ravel([mark.text])


def test_the_screen_does_not_show_the_answer(lesson):
    """A short number may be there by chance, so only those of three digits are looked for."""
    recording = demonstrations(lesson)[0]
    for i, question in questions(recording).items():
        frame = posed(recording.frame(i, PRACTICE), question)
        assert frame.explanation.table is None and not frame.scores and frame.race is None
        assert "".join(frame.explanation.filled).count("?") == question.general * len(question.blanks)
        cells = [cell for row in question.facts for cell in row]
        seen = set(re.findall(r"−?[\d.]*\d", " ".join(map(say, [question.prompt, *cells, *words_of(frame)]))))
        choosing = question.general and re.search(r"= m(in|ax)\(", say(question.prompt))  # the answer is a term
        for blank in () if choosing else question.blanks:
            forms = {number(blank.value, digits) for digits in range(max(3, blank.digits), 7)}
            assert not {form for form in forms if len(form.replace(".", "").strip("−0")) >= 3} & seen, i


def test_questions_can_be_painted_and_clicked(lesson):
    image = QImage(520, 400, QImage.Format.Format_RGB32)
    kinds = {(id(r), r.states[i].phase): (r, i, question) for r, i, question in demonstrated(lesson)}
    with QPainter(image) as painter:
        for recording, i, question in kinds.values():
            slots, frame = slots_of(recording)[0], recording.frame(i, PRACTICE)
            assert set(question.plots) <= set(slots)
            for shown in (posed(frame, question), worked(frame, question)):
                for plot in shown.plots.values():
                    assert len({mark.key for mark in plot.marks}) == len(plot.marks)
                assert all(typeset(line) for line in question.filled)
                data = recording.experiment.data
                paint_panels(painter, STYLE, slots, {key: Showing(shown.plots.get(key), data) for key in slots})
            for option in (option for option in question.options if option.places is not None):
                x, y = middle = option.places[len(option.places) // 2]
                hit = question.options[question.option_at(Pointer(PLANE, x, y))]
                assert (hit.places == middle).all(axis=1).any()


def test_frames_have_questions_only_in_practice(lesson):
    recording = demonstrations(lesson)[0]
    first = min(questions(recording))
    assert recording.frame(first, View(fine=False)).question is None
    assert recording.frame(first, PRACTICE).question


@pytest.mark.sweep(one_in=16)
def test_questions_survive_every_choice_and_awkward_input(lesson):
    runs = [run(lesson, data) for data in AWKWARD.values() if about(lesson).takes != "nothing"]
    for p in about(lesson).own_parameters:
        needed = {name: allowed[0] for name, allowed in p.when.items()}
        values = list(p.options)[:8] if isinstance(p, Choice) else awkward_values(p) if isinstance(p, Grid) else ()
        runs += [run(lesson, **needed, **{p.name: value}) for value in values]
    for recording in runs:
        for question in questions(recording, 24).values():
            check(question)


def test_a_question_needs_none_of_the_steps_after_it(lesson):
    recording = Recording(experiment(lesson))
    for i, question in questions(demonstrations(lesson)[0], 12).items():
        assert recording.finish(i).ask(i, PRACTICE).wording == question.wording
