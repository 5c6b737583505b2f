from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage

from mllab import catalogue
from mllab.app.runner import Runner
from mllab.data.builtin import built_in
from mllab.documents.experiment import Experiment
from mllab.documents.saved import load
from mllab.export.media import image_of
from mllab.export.picture import compose
from mllab.export.stills import Replay
from mllab.lessonkit.endings import failure
from mllab.plots.style import LIGHT, Style
from mllab.scene.marks import Raster
from mllab.workers.protocol import Fault, Progress, Shown
from tests.export.conftest import NAMES
from tests.helpers import experiment

SVG = "{http://www.w3.org/2000/svg}"


def texts(path):
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


def pixels(image):
    small = image.scaled(160, 90, mode=Qt.TransformationMode.SmoothTransformation)
    small.convertTo(QImage.Format.Format_RGB32)
    return np.frombuffer(small.constBits(), np.uint8).astype(int)


@pytest.mark.parametrize("lesson", [entry.id for entry in catalogue.ENTRIES])
@pytest.mark.sweep(one_in=3)
def test_only_sampled_fields_are_images_in_an_svg(lesson, qapp):
    show = Replay(Experiment.start(lesson)).record(1)
    picture = compose(show, min(1, show.steps - 1), (960, 540), Style(LIGHT, 10), bare=True)
    for _ in range(2):  # fills the caches of pictures, which a vector file must not use
        image_of(picture.paint, picture.size)
    marks = [mark for plot in picture.still.panes[0].plots.values() for mark in plot.marks]
    svg = ElementTree.fromstring(picture.as_file(".svg", lesson))
    assert len(list(svg.iter(f"{SVG}image"))) <= sum(isinstance(mark, Raster) and mark.smooth for mark in marks)
    assert list(svg.iter(f"{SVG}text"))


def test_a_pdf_is_vectors_and_looks_like_the_png(export, poppler):
    png, pdf = (export("kmeans --step 5 --theme dark --lang zh", f"a.{kind}") for kind in ("png", "pdf"))
    assert len(poppler("pdfimages", "-list", pdf).splitlines()) == 2  # its header alone
    drawn = QImage.fromData(poppler("pdftoppm", "-r", "96", "-png", pdf))
    assert drawn.size().toTuple() == (1600, 900)
    assert np.abs(pixels(drawn) - pixels(QImage(str(png)))).max() < 40


def test_dimmed_points_do_not_dim_the_others_in_a_pdf(export, poppler):
    png, pdf = (export("cart --step 12 --bare", f"a.{kind}") for kind in ("png", "pdf"))
    drawn = QImage.fromData(poppler("pdftoppm", "-r", "96", "-png", pdf))
    assert np.abs(pixels(drawn) - pixels(QImage(str(png)))).max() < 40


def test_an_svg_looks_like_the_png_in_a_browser(export, browser, tmp_path):
    png, svg = (export("kmeans --step 5 --theme dark", f"a.{kind}") for kind in ("png", "svg"))
    browser(svg, f"--screenshot={tmp_path / 'seen.png'}", "--window-size=1700,1200")
    seen = QImage(str(tmp_path / "seen.png")).copy(0, 0, 1600, 900)
    assert np.abs(pixels(seen) - pixels(QImage(str(png)))).max() < 40


def test_a_dense_cloud_is_vectors_too(export, tmp_path):
    np.savetxt(tmp_path / "many.csv", np.random.default_rng(0).normal(size=(7000, 2)), delimiter=",")
    svg = export("kmeans --data many.csv --step 2 --bare", "a.svg").read_text()
    assert "<image" not in svg and svg.count("<circle") + svg.count("<ellipse") > 6000


def test_names_are_literal(export, poppler):
    svg, pdf = (export("id3 --data names.csv --step 2", f"a.{kind}") for kind in ("svg", "pdf"))
    assert set(NAMES) <= set(texts(svg))
    assert all(name in poppler("pdftotext", "-raw", pdf, "-").decode() for name in NAMES)


def test_a_comparison_shows_every_pane_and_the_scores(export):
    found = texts(export("three.mllab --bare", "a.svg"))
    titles = ["k-means · Clusters k: 4", "k-means · Clusters k: 2", "DBSCAN"]
    assert [found.count(title) for title in titles] == [2, 2, 2]  # its header, and its row of scores
    for recording in Replay(load(Path("three.mllab")).experiment).record(3).recordings:
        assert all(value in found for _, value in recording.frame(3).scores)


def test_a_pane_that_cannot_run_says_why(qapp):
    unlabelled = Experiment.start("kmeans").with_data(built_in("uniform"))
    show = Replay(Experiment.comparing([unlabelled, Experiment.start("cart")])).record(2)
    svg = compose(show, 2, (1600, 900), Style()).as_file(".svg", "").decode()
    assert "Cannot run" in svg and "Round 1" in svg


def test_a_long_name_of_a_pane_takes_more_lines(qapp):
    changed = {"k": 7, "metric": "manhattan", "max_rounds": 9, "normalise": "zscore"}
    one = experiment("kmeans")
    wide, narrow = (
        Replay(replace(one, others=(one.with_values(changed).setup,)))
        .record(0)
        .still(0, QRectF(0, 0, width, 600), Style())
        for width in (3000, 500)
    )
    assert narrow.panes[0].header.height() == narrow.panes[1].header.height() > 1.3 * wide.panes[1].header.height()
    assert narrow.panes[1].header.bottom() < narrow.panes[1].slots["plane"].card.top()


@pytest.mark.parametrize("kind", ["run", "frame"])
def test_a_window_that_shows_a_failure_is_not_exported(export, tmp_path, monkeypatch, kind):
    """The worker fails, though the same run went well in this process."""
    take, fault = Runner._take, failure(MemoryError())

    def failing(runner, reply):
        if kind == "run" and isinstance(reply, Progress) and reply.ending:
            reply = replace(reply, ending=fault)
        take(runner, Fault(reply.run, fault) if kind == "frame" and isinstance(reply, Shown) else reply)

    monkeypatch.setattr(Runner, "_take", failing)
    with pytest.raises(SystemExit, match="mllab: Something went wrong"):
        export("kmeans --window", "a.png")
    assert not (tmp_path / "a.png").exists()


def test_an_open_curve_is_not_filled(export):
    """The centres' paths bend, and a fill would hide the points inside the bend."""
    groups = ElementTree.parse(export("kmeans --bare", "a.svg")).iter(f"{SVG}g")
    paths = ((group.get("fill"), path.get("d").split()) for group in groups for path in group.findall(f"{SVG}path"))
    fills = {fill for fill, d in paths if len(d) > 3 and d[0][1:] != d[-1][1:] and all(p[0] in "ML" for p in d)}
    assert fills == {"none"}
