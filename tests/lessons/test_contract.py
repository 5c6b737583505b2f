"""The step contract, in every lesson and preset. `python -m tests.lessons.test_contract [ID …]` prints its figures."""

import json
import pickle
import re
import sys
from collections import defaultdict
from dataclasses import replace
from enum import StrEnum
from io import BytesIO
from pathlib import Path

import pytest

from mllab import catalogue
from mllab.lessonkit.pacing import EVERY_STEP, Stretch
from mllab.lessonkit.parameters import Choice, Flag, Number
from mllab.runs.recorder import Recording
from mllab.scene.formula import Work
from mllab.scene.frame import View
from mllab.scene.lighting import lit
from mllab.scene.tween import same
from mllab.text import LANGUAGES, say
from tests.lessons.calculator import check_arithmetic, check_step, told
from tests.lessons.released import CHANCY, digest, digests_with_avx2
from tests.lessons.test_conformance import AWKWARD, about, demonstrations, some_steps, tried

RELEASED = json.loads((Path(__file__).parents[1] / "samples" / "released-runs.json").read_text(encoding="utf-8"))
LESSONS = [entry.id for entry in catalogue.ENTRIES]
on_each = pytest.mark.parametrize("lesson", LESSONS)
COARSE = View(fine=False)


@on_each
def test_it_gives_what_it_gave_when_it_was_released(lesson, tmp_path):
    """Stored files name a step by its number, so the steps stay too."""
    if lesson in CHANCY:
        digests = digests_with_avx2(lesson, tmp_path / "now.json")
    else:
        digests = {f"{lesson}/{each.experiment.preset or ''}": digest(each) for each in demonstrations(lesson)}
    assert f"{lesson}/" in digests
    for demonstration, now in digests.items():
        then = RELEASED.get(demonstration)
        for part in ("metrics", "result") if then else ():
            for name, numbers in then[part].items():
                alike = [n if isinstance(n, str) else pytest.approx(n, rel=1e-5, abs=1e-9) for n in numbers]
                assert now[part][name] == alike, (demonstration, name)
        assert not then or (now["ending"], now["phases"]) == (then["ending"], then["phases"])


@on_each
def test_the_manual_names_every_field_that_it_gives(lesson):
    manual = (Path(__file__).parents[2] / "docs" / "results.md").read_text(encoding="utf-8")
    family = say(catalogue.FAMILIES[catalogue.entry(lesson).family])
    rows = [
        line.split("|")[1:] for line in manual.split(f"## {family}\n")[1].split("\n## ")[0].splitlines() if "|" in line
    ]
    own = " ".join(" ".join(cells) for who, *cells in rows if who.strip() == "All" or f"`{lesson}`" in who)
    named = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", own))))
    for recording in demonstrations(lesson):
        assert {*recording.measures[-1], *recording.result()} <= named


@on_each
def test_phases_are_typed_and_titled_and_steps_know_their_rounds(lesson):
    recordings = demonstrations(lesson)
    phases, (kind,) = recordings[0].lesson.phases, {type(s.phase) for r in recordings for s in r.states}
    assert issubclass(kind, StrEnum) and {s.phase for r in recordings for s in r.states} <= set(phases) <= set(kind)
    assert all(say(title, language) for title, _ in phases.values() for language in LANGUAGES)
    assert all(line.line == about(lesson).pseudocode[line.number - 1] for _, line in phases.values())
    named = {phase for panel in about(lesson).panels if isinstance(panel.leads, tuple) for phase in panel.leads}
    assert named <= set(phases)
    for recording in recordings:
        assert all(isinstance(state.round, tuple) and min(state.round, default=1) >= 1 for state in recording.states)


@on_each
def test_all_arithmetic_holds_as_displayed_and_agrees_with_the_algorithm(lesson):
    for recording in demonstrations(lesson):
        for index in range(len(recording)):
            check_step(recording, index)
            check_arithmetic(recording.explain(index))


@on_each
def test_it_holds_with_every_switch_the_other_way(lesson):
    """Presets leave most of a lesson's other formulas unused."""
    own, values = about(lesson).own_parameters, {}
    for p in own:
        if isinstance(p, Choice | Flag):
            values[p.name] = [v for v in getattr(p, "options", (True, False)) if v != p.default][-1]
        elif isinstance(p, Number) and not (p.default or p.auto):
            values[p.name] = min(2, p.high)
    recording = tried(lesson, AWKWARD["mixed"] if about(lesson).takes == "table" else None, **values)
    for index in some_steps(recording) if len(recording) else ():
        check_step(recording, index)


def worked_share(recording):
    steps = defaultdict(list)
    for index, state in enumerate(recording.states):
        steps[str(state.phase)].append(bool(recording.explain(index).work))
    return sum(map(sum, steps.values())), len(recording), [phase for phase, own in steps.items() if not any(own)]


def test_most_steps_of_the_default_runs_show_arithmetic():
    counts = [worked_share(demonstrations(lesson)[0])[:2] for lesson in LESSONS]
    assert sum(shown for shown, _ in counts) >= 0.85 * sum(steps for _, steps in counts)


@on_each
def test_ties_name_what_is_drawn_and_any_item_can_be_picked(lesson):
    recording, tied = demonstrations(lesson)[0], 0
    for index in some_steps(recording):
        frame, works = recording.frame(index, COARSE), [w for w in told(recording, index).work if isinstance(w, Work)]
        ties = [tie for work in works for tie in (work.tie, *(n.tie for n in work.expression.nodes())) if tie]
        keys = {key for plot in frame.plots.values() for key in (*plot.spots, *(mark.key for mark in plot.marks))}
        assert {tie.key for tie in ties} <= keys, f"step {index + 1}"
        tied += sum(lit(tie, frame.plots, recording.experiment.data) is not None for tie in ties)
        for key in {tie.key for tie in ties if tie.pick}:
            for item in (0, 1, 2, 7, 10**6):
                check_step(recording, index, replace(COARSE, picked=(key, item)))
    assert tied


@on_each
def test_skipped_steps_can_be_shown_and_change_no_result(lesson):
    usual = demonstrations(lesson)[0]
    gaps = [(a + 1, b) for a, b in zip([-1, *usual.places], usual.places, strict=False) if b > a + 1]
    if not gaps:
        return
    opened = [Stretch(start, min(stop, start + 5)) for start, stop in (gaps[0], gaps[len(gaps) // 2], gaps[-1])]
    fine = Recording(replace(usual.experiment, opened=tuple(opened))).finish()
    assert fine.ending == usual.ending and same(fine.result(), usual.result())
    assert same(fine.measures[-1], usual.measures[-1]) and set(fine.places) > set(usual.places)
    for index in (i for i, place in enumerate(fine.places) if any(s.start <= place <= s.stop for s in opened)):
        check_step(fine, index)
        check_arithmetic(fine.frame(index, COARSE).explanation)


class Received(pickle.Unpickler):
    def find_class(self, module, name):
        assert not module.startswith(("mllab.lessons", "scipy")), f"the window would import {module} for {name}"
        return super().find_class(module, name)


@on_each
def test_the_window_is_sent_nothing_that_would_load_the_algorithm(lesson):
    for recording in demonstrations(lesson):
        frames = [recording.frame(index, COARSE) for index in (0, len(recording) // 2, -1)]
        Received(BytesIO(pickle.dumps((recording.ending, recording.decisions(), frames)))).load()


@pytest.mark.sweep(one_in=6)
@on_each
def test_the_finest_grain_gives_the_same_result(lesson):
    usual = demonstrations(lesson)[0]
    fine = Recording(usual.experiment.with_opened(EVERY_STEP)).finish()
    assert fine.ending == usual.ending and same(fine.result(), usual.result()) and len(fine) >= len(usual)


if __name__ == "__main__":
    rows = [(lesson, *worked_share(demonstrations(lesson)[0])) for lesson in sys.argv[1:] or LESSONS]
    for lesson, shown, steps, bare in rows:
        print(f"{lesson:22}{shown:4} of {steps:3}   phases with none: {', '.join(bare)}")
    print(f"{sum(row[1] for row in rows)} of {sum(row[2] for row in rows)} steps show arithmetic")
