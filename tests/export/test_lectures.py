import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE
from PySide6.QtGui import QImage

from mllab.cli import main
from mllab.data.builtin import built_in
from mllab.documents.experiment import Experiment
from mllab.documents.lecture import Item, Lecture, Slide, store
from mllab.documents.saved import Saved, load
from mllab.export.media import encoded
from mllab.export.stills import Replay
from mllab.runs.recorder import Recording
from mllab.text import say
from tests.export.test_handouts import read

TITLES = ["Week <b>3</b> & 聚类", "The cost", "Two centres", "Two centres", "Side by side"]  # of the pages
NOTES = "Ask them </script>\n先提问"
CHANGED = Experiment.start("kmeans").with_values({"k": 2})


@pytest.fixture
def lecture(export):
    """Its fourth item is damaged, and its fifth unsuitable."""
    red = QImage(40, 20, QImage.Format.Format_RGB32)
    red.fill(0xFFFF0000)
    items = (
        Item(TITLES[0], "", slide=Slide()),
        Item(TITLES[1], "\x07", slide=Slide("It costs \\$5 <i>\n\n- a point\n$$J = x^2$$\n$\\frac{$", encoded(red))),
        Item(TITLES[2], NOTES, Saved(Experiment.start("kmeans")), changed=CHANGED, steps="2, last"),
        Item("", "", raw=json.dumps({"title": "Torn", "notes": NOTES, "experiment": {}}).encode()),
        Item("No classes", "", Saved(Experiment.start("cart").with_data(built_in("uniform")))),
        Item(TITLES[4], "", load(Path("three.mllab")), steps="3"),
    )
    store(Path("week.mllab"), found := Lecture("Week 3", items))
    return found


def captions(language="en"):
    run = Recording(CHANGED).finish()
    return [say(run.explain(step).caption, language) for step in (1, len(run) - 1)]


def texts(slide):
    return [shape.text for shape in slide.shapes if shape.has_text_frame]


def pictures(slide):
    return [shape for shape in slide.shapes if shape.shape_type == MSO_SHAPE_TYPE.PICTURE]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_powerpoint_has_text_to_edit_and_speaker_notes(export, lecture, language):
    deck = Presentation(export(f"week.mllab --all --lang {language}", "a.pptx"))
    slides = list(deck.slides)
    assert [slide.shapes.title.text for slide in slides] == TITLES
    assert all(caption in texts(slide) for caption, slide in zip(captions(language), slides[2:4], strict=True))
    assert [slide.notes_slide.notes_text_frame.text for slide in slides[2:]] == [NOTES, NOTES, ""]
    assert texts(slides[1])[1:] == ["It costs $5 <i>\na point", "$\\frac{$"]
    assert [len(pictures(slide)) for slide in slides] == [0, 2, 2, 2, 1]
    own = pictures(slides[1])[0]
    assert QImage.fromData(own.image.blob).pixelColor(9, 9).name() == "#ff0000"
    assert own.width / own.height == pytest.approx(2, 0.01)
    assert 9 * deck.slide_width == 16 * deck.slide_height
    for shape in (shape for slide in slides for shape in slide.shapes):
        assert 0 <= shape.left <= deck.slide_width - shape.width and 0 <= shape.top <= deck.slide_height - shape.height


def test_a_pdf_has_a_page_for_each_step_and_notes_only_if_asked(export, lecture, poppler):
    def pages(flags):
        text = poppler("pdftotext", "-raw", export(f"week.mllab --all {flags}", "a.pdf"), "-").decode()
        return ["".join(page.split()) for page in text.split("\f")[:-1]]

    plain = pages("")
    assert all("".join(title.split()) in page for title, page in zip(TITLES, plain, strict=True))
    assert all("".join(caption.split()) in page for caption, page in zip(captions(), plain[2:4], strict=True))
    assert "Askthem" not in "".join(plain)
    assert ["".join(NOTES.split()) in page for page in pages("--notes")] == [False, False, True, False, False]


def test_a_web_page_steps_through_every_item_offline(export, lecture, browser):
    assert "Ask them" not in export("week.mllab --all", "a.html").read_text(encoding="utf-8")
    found = read(browser, export("week.mllab --all --notes", "a.html"))
    seen = found["seen"]
    assert "It costs $5 <i>" in seen[2] and "It costs" not in seen[0] and TITLES[0] in seen[0]
    assert captions()[0] in seen[3] and NOTES in seen[3] and captions()[1] in seen[7] and "DBSCAN" in seen[5]
    assert all(found["drawn"]) and not found["fetched"]


def test_items_that_are_left_out_are_named(export, lecture, capsys, monkeypatch):
    still = Replay.still
    monkeypatch.setattr(Replay, "still", lambda show, *rest: 1 / 0 if show.experiment.others else still(show, *rest))
    assert len(Presentation(export("week.mllab --all", "a.pptx")).slides) == 4
    lines = capsys.readouterr().err.splitlines()
    named = [re.match(r"mllab: Item (\d), “(.*?)”, is left out\. \S", line).groups() for line in lines]
    assert named == [("4", "Torn"), ("5", "No classes"), ("6", "Side by side")]


@pytest.mark.parametrize("name", ["a.pptx", "a.pdf", "a.html"])
def test_a_lecture_with_nothing_to_show_writes_nothing(lecture, capsys, name):
    store(Path("week.mllab"), replace(lecture, items=lecture.items[3:5]))
    assert main(["export", "week.mllab", "--all", "--out", name]) == 2
    assert "“Torn”" in capsys.readouterr().err and not Path(name).exists()


@pytest.mark.parametrize(
    "line, cause",
    [
        ("week.mllab --out a.pptx", "add --all"),
        ("week.mllab --all --out a.png", ".pptx, .pdf, .html"),
        ("week.mllab --all --item 1 --out a.pdf", "no --item"),
        ("week.mllab --all --set k=2 --out a.pdf", "no --set"),
        ("three.mllab --all --out a.pdf", "needs a lecture"),
        ("kmeans --all --out a.pdf", "needs a lecture"),
    ],
)
def test_bad_usage_gets_one_plain_line(lecture, capsys, line, cause):
    assert main(["export", *line.split()]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
