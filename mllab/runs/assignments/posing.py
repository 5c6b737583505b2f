"""Parts a problem into what the student is given and what the key keeps."""

from typing import Any

from mllab import catalogue
from mllab.documents.assignments.key import Solved, Step, Wanted
from mllab.documents.assignments.paper import Choice, Posed
from mllab.documents.assignments.pictures import pack
from mllab.documents.assignments.stored import said
from mllab.runs.worksheet import Problem
from mllab.scene.frame import Blank, Option, Port, View

PORT = Port(680, 560)


def posed(problem: Problem) -> Posed:
    question = problem.question
    return Posed(
        said(catalogue.entry(problem.experiment.lesson).title),
        said(question.prompt),
        tuple(tuple(map(said, row)) for row in question.facts),
        tuple(map(_choice, question.options)),
        tuple(said(blank.name) for blank in question.blanks),
        said(question.precision) if question.blanks else "",
        tuple(question.symbols),
        _picture(problem),
    )


def _choice(option: Option) -> Choice:
    places = () if option.places is None else option.places[:, :2].astype(float).tolist()
    return Choice(said(option.text), tuple(map(tuple, places)))


def _picture(problem: Problem) -> Any:
    """The first panel that shows anything while the question is open."""
    panels = problem.experiment.about.panels
    view = View({panel.key: PORT for panel in panels}, fine=False, practice=True)
    question = problem.recording.ask(problem.step, view)
    if question is None or question.wording != problem.question.wording:  # another's picture may show this answer
        question, view = problem.question, View()
    plots = question.marked(question.plots)
    panel = next((panel for panel in panels if panel.key in plots and plots[panel.key].marks), None)
    return panel and pack(panel, plots[panel.key], problem.experiment.data.xy, view.port(panel.key))


def solved(problem: Problem, check: str, step: int) -> Solved:
    question = problem.question
    return Solved(
        check,
        step,
        said(question.prompt),
        said(question.answer),
        said(question.working),
        tuple(said(option.text) for option in question.options),
        tuple(i for i in range(len(question.options)) if question.accepts(frozenset([i]))),
        tuple(map(_wanted, question.blanks)),
    )


def _wanted(blank: Blank) -> Wanted:
    slips = tuple((float(slip.value), said(slip.words)) for slip in blank.slips)
    return Wanted(float(blank.value), float(blank.by_hand), int(blank.digits), blank.percent, slips)


def step_of(problem: Problem) -> Step:
    lesson, phase = problem.experiment.lesson, problem.recording.states[problem.step].phase
    title, _ = problem.recording.lesson.phases[phase]
    return Step(lesson, str(phase), said(catalogue.entry(lesson).title), said(title))
