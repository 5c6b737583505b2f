"""The supervised lessons on one column, on many, and on coded ones."""

from dataclasses import replace

import numpy as np
import pytest

from mllab import catalogue
from mllab.data import roles
from mllab.lessonkit.about import load_about
from mllab.maths.trees.nodes import classify
from mllab.scene.frame import PLANE
from mllab.text import say
from tests.helpers import points, run, table
from tests.lessons.test_conformance import GOOD_ENDINGS, look_at
from tests.lessons.test_shapes import CLASSES, WIDE, ends, planes

LESSONS = [e.id for e in catalogue.ENTRIES if e.classifier or load_about(e).takes in ("classes", "table", "values")]
LESSONS = [id for id in LESSONS if catalogue.entry(id).family not in ("clustering", "measures")]
LESSONS = [id for id in LESSONS if any(panel.key == PLANE for panel in load_about(catalogue.entry(id)).panels)]
QUICK = {
    "mlp": {"epochs": 3},
    "resnet": {"epochs": 2},
    "random-forest": {"trees": 4},
    "logistic-regression": {"steps": 20},
    "metrics": {"classifier": "knn"},
    "validation": {"classifier": "knn"},
}
MIXED = table(
    "kind,a,b,class\n"
    + "".join(f"{'pqr'[i // 2 % 3]},{a:.2f},{b:.2f},{'uvw'[i % 3]}\n" for i, (a, b) in enumerate(WIDE[:, :2]))
)


def ran(lesson, data):
    if load_about(catalogue.entry(lesson)).takes == "values":
        data = roles.with_target(data, max(data.features))
    recording = run(lesson, data, **QUICK.get(lesson, {}))
    assert recording.ending.name in GOOD_ENDINGS, recording.ending
    look_at(recording)
    return recording


@pytest.mark.parametrize(
    "lesson", [id for id in LESSONS if id != "kernel-trick" and load_about(catalogue.entry(id)).takes != "values"]
)
def test_one_column_is_a_number_line(lesson, qapp):
    for plane in planes(ran(lesson, points(WIDE[:, :1], CLASSES))):
        assert plane.y is None
        assert not any(xy[:, 1].any() for key, xy in ends(plane) if key != "borders" and not key.startswith("cut"))


@pytest.mark.parametrize("lesson", [id for id in LESSONS if id != "kernel-trick"])
def test_marks_follow_the_points_into_the_picture_of_components(lesson, qapp):
    for plane in planes(ran(lesson, replace(points(WIDE + 5000, CLASSES), picture="components"))):
        box = plane.bounds.scaled(2, 2)
        for key, xy in ends(plane):
            assert key == "borders" or ((xy > (box.x0, box.y0)) & (xy < (box.x1, box.y1))).all(), key


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_nominal_column_among_numbers_gives_a_titled_slice(lesson, qapp):
    assert any("slice" in say(plane.title) for plane in planes(ran(lesson, MIXED)))


@pytest.mark.parametrize("picture", ["columns", "components"])
@pytest.mark.parametrize("lesson", ["cart", "id3", "oblique-tree"])
def test_a_tree_s_slice_has_the_classes_that_it_predicts_there(lesson, picture):
    recording = run(
        lesson,
        replace(
            points(
                WIDE,
                (WIDE[:, 0] + WIDE[:, 4] > np.median(WIDE[:, 0] + WIDE[:, 4])) + 2 * (WIDE[:, 1] > WIDE[:, 1].mean()),
            ),
            picture=picture,
        ),
    )
    tiles = next(mark for mark in planes(recording)[-1].marks if mark.key == "regions")
    rows = recording.lesson.job.lift(np.array([polygon.mean(axis=0) for polygon in tiles.polygons]))
    assert len(rows) > 1 and classify(recording.states[-1].tree, rows).tolist() == tiles.colour.tolist()


def test_an_evaluated_classifier_is_drawn_through_its_own_coding():
    own, judged = run("logistic-regression", MIXED), run("metrics", MIXED, normalise="none")
    (field,) = judged.lesson.model.regions(judged.lesson.job)
    row = np.array([[*WIDE[0, :2], *np.eye(3)[int(judged.lesson.job.projection.centre[MIXED.features.index(0)])]]])
    assert field.at(row[:, :2]) == pytest.approx(own.lesson.shares(own.states[-1], row))
