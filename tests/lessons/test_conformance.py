"""What every lesson in the catalogue must do. Checks are chosen by what a lesson declares, never by its name."""

import copy
import json
import re
from dataclasses import replace
from functools import cache

import msgspec
import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from mllab import catalogue
from mllab.app.panels.source import source_of
from mllab.data.builtin import built_in
from mllab.data.dataset import no_points
from mllab.data.generators import Recipe
from mllab.documents.saved import Saved, load, save
from mllab.lessonkit.about import load_about
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.parameters import Baskets, Choice, Flag, Grid, Line, Number, Pad, Positions
from mllab.lessonkit.structures import Edges, Network, World
from mllab.plots.board import paint_panels
from mllab.plots.layout import Content, lay_out
from mllab.plots.panel import Showing
from mllab.plots.sheet import Sheet
from mllab.plots.style import DARK, Style
from mllab.runs.recorder import Recording
from mllab.runs.tables import result_columns
from mllab.scene.frame import Pointer, View
from mllab.scene.tween import Tween, same
from mllab.text import LANGUAGES, say
from mllab.workers.typesetter import typeset
from tests.helpers import all_columns, experiment, noisy_classes, points, run, table
from tests.lessons.calculator import check_arithmetic, check_step

pytestmark = pytest.mark.usefixtures("qapp")
on_data = pytest.mark.parametrize("lesson", [e.id for e in catalogue.ENTRIES if load_about(e).takes != "nothing"])
SLOW = ("cnn", "lstm", "aco")  # a quarter of this file's time
STYLE = Style(DARK, 10, "zh")
GOOD_ENDINGS = ("done", "converged", "limit", "diverged")
_CLOUD = noisy_classes(0, 30)

AWKWARD = {
    "no points": no_points(),
    "one point": points([[1, 2]], [0]),
    "two points": points([[1, 2], [3, 1]], [0, 1]),
    "identical": points([[1, 2]] * 12, [0, 1] * 6),
    "all zero": points([[0, 0]] * 12, [0, 1] * 6),
    "collinear": points([[i, 2 * i] for i in range(12)], [0] * 6 + [1] * 6),
    "constant column": points([[i, 5] for i in range(12)], [0, 0, 1] * 4),
    "two distinct": points([[0, 0], [1, 1]] * 6, [0, 1] * 6),
    "one class": points(_CLOUD.xy, [0] * 30),
    "a class of one": points(_CLOUD.xy, [0] * 29 + [1]),
    "an empty class": points(_CLOUD.xy, [0, 2] * 15),
    "unlabelled": points(_CLOUD.xy),
    "partly labelled": points(_CLOUD.xy, [0, 1, -1] * 10),
    "many classes": points(_CLOUD.xy, range(30)),
    "tiny": points(_CLOUD.xy * 1e-12, _CLOUD.labels),
    "huge": points(_CLOUD.xy * 1e12, _CLOUD.labels),
    "far away": points(_CLOUD.xy + 1e12, _CLOUD.labels),
    "lopsided": points(_CLOUD.xy * [1e12, 1e-12], _CLOUD.labels),
    "beyond range": points(_CLOUD.xy * 1e200, _CLOUD.labels),
    "missing": points(np.where(np.arange(60).reshape(30, 2) % 7, _CLOUD.xy, np.nan), _CLOUD.labels),
    "nominal": built_in("weather"),
    "four columns": all_columns(built_in("iris")),
    "mixed": table(
        "a,b,c,class\n" + "".join(f"{i % 5},{i * 7 % 11},{'pq?'[i % 3]},{'uv'[i % 2]}\n" for i in range(20))
    ),
    "one column": table("a,class\n1,u\n2,u\n3,v\n4,v\n"),
    "odd names": table(
        "<b>{x}</b>,\\frac{%s,class\n" + "".join(f"{i},{i % 3},{['$_^{', '&<i>'][i % 2]}\n" for i in range(9))
    ),
}

TEXTS = [
    "",
    " \n",
    "?!",
    "one",
    "one one one",
    "one two",
    "猫",
    "猫吃鱼。狗吃肉。",
    "<b>{x}</b> \\frac $_^ =1+1 %s a b",
    "a" * 150,
]


STRUCTURES = {
    Baskets: ["a,a,A", "a;b", ",".join(map(str, range(12))), ";".join(f"{i},{i % 7}x" for i in range(300))],
    Edges: ["a,a", "a;b", "a,b;b,a;a,b", ";".join(f"{i},{i * i % 41}" for i in range(300))],
    Network: [
        "Wet: 1; Sprinkler: 1",
        "Wet: 0; Sprinkler: 1",
        "Wet | Sprinkler: 1, 0; Sprinkler | Wet: 1, 0",
        "Wet: 0.5; Sprinkler | Wet: 0.3, 1e-9;" + ";".join(f"<{i}> | Wet, Sprinkler: 0, 1, 0.5, 0.2" for i in range(8)),
    ],
    World: ["#", "S,1", "S,S,1", "S,#,1", ".,0", "1000,.,-1000", ";".join([".," * 11 + "1"] * 10)],
}


def awkward_values(parameter):
    return [*STRUCTURES.get(type(parameter), ()), *awkward_shapes(parameter)]


def awkward_shapes(parameter):
    if isinstance(parameter, Grid):
        shapes = {parameter.least, parameter.most, (parameter.least[0], parameter.most[1])}
        same_shape = [np.full(np.shape(parameter.default), v) for v in (parameter.low, parameter.high)]
        zeros = parameter.resized((), *np.shape(parameter.default))
        return [*(parameter.resized(parameter.default, *shape) for shape in sorted(shapes)), *same_shape, zeros]
    if isinstance(parameter, Pad):
        return ["", "50,50", "0,0 100,0", "0,0 0,0;100,100"]
    if isinstance(parameter, Positions):
        n = len(parameter.default)
        return [(), [(1, 2)], [(0, 0)] * n, [(1, 1)] * n, [(1e12, -1e12)] * n, [(i, 1) for i in range(40)]]
    return TEXTS if isinstance(parameter, Line) else []


@pytest.fixture(params=[pytest.param(e.id, marks=[pytest.mark.slow] * (e.id in SLOW)) for e in catalogue.ENTRIES])
def lesson(request):
    return request.param


def tried(lesson, *arguments, **values):
    """A run. A lesson that brings its own data cannot be given less, so its training is cut short."""
    if about(lesson).takes != "nothing":
        return run(lesson, *arguments, **values)
    recording, pauses = Recording(experiment(lesson, *arguments, **values)), 0
    while recording.ending is None and (pauses < 12 or not len(recording)):
        steps = len(recording)
        recording.advance()
        pauses += steps == len(recording)
    recording.end(Ending("limit"))
    assert recording.ending.name != "failed", recording.ending.details
    return recording


def about(lesson):
    return load_about(catalogue.entry(lesson))


@cache
def demonstrations(lesson):
    return [run(lesson), *(run(lesson, preset=preset.id) for preset in about(lesson).presets)]


def some_steps(recording):
    """The first of each phase, one in the middle, and the last."""
    firsts = {state.phase: i for i, state in reversed(list(enumerate(recording.states)))}
    return sorted({*firsts.values(), len(recording) // 2, len(recording) - 1})


AREA = QRectF(0, 0, 520, 400)


def slots_of(recording):
    slots = lay_out(recording.experiment.about.panels, AREA, STYLE)
    return slots, View({key: slot.port() for key, slot in slots.items()}, fine=False)


def check_words(explanation):
    table_cells = [cell for row in explanation.table.rows for cell in row.cells] if explanation.table else []
    for language in LANGUAGES:
        assert say(explanation.heading, language)
        assert say(explanation.caption, language)
        assert all(isinstance(say(cell, language), str) for cell in table_cells)
    assert "?" not in " ".join(explanation.filled), "a number in the formula is NaN"


def look_at(recording):
    """Draw, paint, tween, explain and probe a few steps, as the window would."""
    (slots, view), data = slots_of(recording), recording.experiment.data
    panels = recording.experiment.about.panels
    image, before = QImage(520, 400, QImage.Format.Format_RGB32), None
    with QPainter(image) as painter:
        for index in some_steps(recording):
            frame, showing = recording.frame(index, view), {}
            assert frame.plots.keys() == slots.keys()
            check_words(frame.explanation)
            check_arithmetic(frame.explanation)
            check_step(recording, index)
            for block in Sheet(STYLE, 240).blocks(frame, recording.experiment.about.pseudocode, []):
                block.paint(painter, QRectF(0, 0, 240, block.height))
            for key, plot in frame.plots.items():
                assert np.isfinite(plot.bounds).all()
                assert plot.bounds.width > 0 and plot.bounds.height > 0
                assert len({mark.key for mark in plot.marks}) == len(plot.marks)
                lens, lit = slots[key].lens(plot.bounds), []
                for x, y in plot.bounds.grid(1, 2).tolist():
                    if probe := recording.probe(index, Pointer(key, x, y, tuple(9 * p for p in lens.pixel)), view):
                        assert all(say(line, "zh") for line in probe.text)
                        lit.append((lens, probe.marks.get(key, ())))
                showing[key] = Showing(Tween((before or frame).plots[key], plot).at(0.5), data, overlays=lit)
            paint_panels(painter, STYLE, lay_out(panels, AREA, STYLE, Content(frame.plots)), showing)
            before = frame
    result = json.loads(msgspec.json.encode(recording.result(), enc_hook=lambda array: array.tolist()))
    assert all(len(result[name]) == len(data) for name in ("labels", "predictions") if name in result)


def check_outcome(recording):
    """A result that can be shown, or a message with a remedy."""
    if recording.ending.name == "unsuitable":
        assert all(say(recording.ending.message, language) for language in LANGUAGES)
        assert recording.ending.remedies
        for remedy in recording.ending.remedies:
            recording.experiment.with_values(remedy.values)
    else:
        assert recording.ending.name in GOOD_ENDINGS
        look_at(recording)


def test_demonstrations_run_and_can_be_shown(lesson):
    for recording in demonstrations(lesson):
        assert recording.ending.name in GOOD_ENDINGS
        assert len(recording) > 1
        look_at(recording)
        for index in range(len(recording)):
            check_words(recording.explain(index))


def test_it_can_be_drawn_in_next_to_no_room(lesson):
    recording = demonstrations(lesson)[0]
    slots = lay_out(about(lesson).panels, QRectF(0, 0, 60, 40), STYLE)
    view = View({key: slot.port() for key, slot in slots.items()}, fine=False)
    for step in (0, len(recording) - 1):
        for plot in recording.frame(step, view).plots.values():
            assert 0 < plot.bounds.width < np.inf and 0 < plot.bounds.height < np.inf


def test_it_has_presets_and_one_shows_a_failure(lesson):
    assert len(about(lesson).presets) >= 2
    assert any(preset.fails for preset in about(lesson).presets)


def test_a_replay_is_the_same_and_frames_do_not_depend_on_order(lesson):
    finished, recording = demonstrations(lesson)[0], Recording(experiment(lesson))
    view, early = slots_of(finished)[1], {}
    for index in some_steps(finished):
        recording.finish(index)
        early[index] = copy.deepcopy(recording.frame(index, view))
    recording.finish()
    assert recording.measures == finished.measures
    assert same(recording.result(), finished.result())
    for index in reversed(early):
        assert same(recording.frame(index, view), early[index])
        assert same(finished.frame(index, view), early[index])


def test_every_line_of_the_pseudocode_is_reached(lesson):
    """A line that only heads a block is reached with its body."""
    indents = [indent for indent, _ in about(lesson).pseudocode]
    heads = {i for i in range(1, len(indents)) if indents[i] > indents[i - 1]}
    reached = {r.explain(i).line for r in demonstrations(lesson) for i in range(len(r))}
    assert reached | heads == set(range(1, len(indents) + 1))


@pytest.mark.sweep(one_in=2)
def test_formulas_typeset_to_a_sane_size(lesson):
    told = [r.explain(i) for r in demonstrations(lesson) for i in some_steps(r)]
    assert all(explanation.symbols for explanation in told)
    lines = (line for explanation in told for line in (*explanation.symbols, *explanation.filled))
    for line in {re.sub(r"[\d.,−]+", "", line): line for line in lines}.values():
        *_, width, height = map(float, re.search(r'viewBox="([^"]+)"', typeset(line))[1].split())
        assert width < 560 and height < 110, line


@pytest.mark.sweep(one_in=8)
def test_every_choice_runs(lesson):
    for parameter in about(lesson).parameters.values():
        options = parameter.options if isinstance(parameter, Choice) else (True, False) * isinstance(parameter, Flag)
        for option in (option for option in options if option != parameter.default):
            needed = {name: allowed[0] for name, allowed in parameter.when.items()}
            recording = tried(lesson, **needed, **{parameter.name: option})
            assert recording.ending.name in GOOD_ENDINGS, (parameter.name, option)
            look_at(recording)


@pytest.mark.sweep(one_in=8)
def test_both_ends_of_every_slider_run(lesson):
    small = None if about(lesson).uses_data_with else Recipe("blobs", 24, groups=2).make()
    for parameter in about(lesson).parameters.values():
        if isinstance(parameter, Number):
            needed = {name: allowed[0] for name, allowed in parameter.when.items()}
            for value in (parameter.low, (parameter.slider or (0, parameter.high))[1]):
                check_outcome(tried(lesson, small, **needed, **{parameter.name: value}))


@pytest.mark.sweep(one_in=3)
def test_awkward_input_gives_a_result_or_a_message_whose_remedy_works(lesson):
    for parameter in about(lesson).own_parameters if about(lesson).takes == "nothing" else ():
        needed = {name: allowed[0] for name, allowed in parameter.when.items()}
        for value in awkward_values(parameter):
            values = {**needed, parameter.name: value}
            check_outcome(recording := tried(lesson, **values))
            if recording.ending.name == "unsuitable":
                assert tried(lesson, **{**values, **recording.ending.remedies[0].values}).ending.name in GOOD_ENDINGS


def test_parameters_survive_typing_and_saving(lesson, tmp_path):
    start = experiment(lesson)
    for name, parameter in about(lesson).parameters.items():
        assert parameter.check(parameter.typed(parameter.default)) == start.values[name]
    save(tmp_path / "a.mllab", Saved(start))
    assert load(tmp_path / "a.mllab").experiment.values == start.values


def test_its_results_can_be_a_table(lesson):
    for recording in (demonstrations(lesson)[0], Recording(experiment(lesson)).finish(0)):
        assert all(len(column.values) for column in result_columns(recording))


@on_data
@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.sweep(one_in=12)
def test_awkward_data_gives_a_result_or_a_message(lesson, case):
    check_outcome(run(lesson, AWKWARD[case], sample=min(about(lesson).max_rows, 1000)))


@on_data
@pytest.mark.sweep(one_in=2)
def test_prepared_data_runs(lesson):
    recording = run(
        lesson, all_columns(built_in("iris")), normalise="zscore", sample=min(60, about(lesson).max_rows), holdout=0.3
    )
    assert recording.ending.name in GOOD_ENDINGS
    look_at(recording)


@on_data
def test_too_much_data_is_refused_with_a_remedy_that_works(lesson, monkeypatch):
    smaller = replace(about(lesson), max_rows=min(40, about(lesson).max_rows))
    monkeypatch.setattr(f"{catalogue.entry(lesson).package}.about.ABOUT", smaller)
    data = noisy_classes(0, 41)
    ending = run(lesson, data).ending
    assert ending.name == "unsuitable"
    assert run(lesson, data, **ending.remedies[0].values).ending.name in GOOD_ENDINGS


def test_its_source_can_be_read(lesson):
    modules = (f"{catalogue.entry(lesson).package}.algorithm", *about(lesson).shared_source)
    assert all("def " in source_of(module) for module in modules)
