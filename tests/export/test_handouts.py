import html
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mllab.documents.experiment import Experiment
from mllab.export.handout import thinned
from mllab.runs.recorder import Recording
from mllab.text import say
from tests.export.conftest import NAMES

# Appended to a copy of the handout: it works the controls, and notes what a reader would see after each.
READER = """<script>addEventListener("load", () => {
  const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const [back, forward] = document.querySelectorAll("button"), slider = document.querySelector("input");
  const moves = [() => {}, () => back.click(), () => forward.click(), () => press("ArrowRight"), () => back.click(),
    () => press("End"), () => press("PageDown"), () => press("ArrowLeft"),
    () => { slider.value = 1; slider.dispatchEvent(new Event("input")); }];
  const seen = moves.map((move) => (move(), document.body.innerText));
  const drawn = [...document.images].map((image) => image.naturalWidth);
  const fetched = performance.getEntriesByType("resource").map((entry) => entry.name);
  document.body.replaceChildren(JSON.stringify({seen, drawn, fetched}));
})</script>"""


def read(browser, path):
    copy = path.with_stem("copy")
    copy.write_text(path.read_text(encoding="utf-8") + READER, encoding="utf-8")
    return json.loads(html.unescape(re.search("<body>(.*)</body>", browser(copy, "--dump-dom"), re.DOTALL)[1]))


def test_the_page_steps_forward_and_back_offline(export, browser):
    found = read(browser, export("kmeans --steps 1:4", "a.html"))
    assert [re.findall(r"Step (\d+) of", seen) for seen in found["seen"]] == [[step] for step in "112324432"]
    told = Recording(Experiment.start("kmeans")).finish().explain(2)
    assert all(say(words) in found["seen"][3] for words in (told.caption, told.table.title, *told.table.header))
    assert len(found["drawn"]) >= 8 and all(found["drawn"]) and not found["fetched"]
    assert "thinned" not in found["seen"][0]


def test_names_are_literal_on_the_page(export, browser):
    seen = "".join(read(browser, export("id3 --data names.csv --lang zh", "a.html"))["seen"])
    assert all(name in seen for name in NAMES) and "下一步" in seen


def test_a_long_run_is_thinned_and_says_so(export, poppler):
    steps = len(Recording(Experiment.start("pso")).finish())
    pdf = poppler("pdftotext", "-raw", export("pso --handout --most 4", "a.pdf"), "-").decode()
    for text in (pdf, export("pso --most 4", "a.html").read_text(encoding="utf-8")):
        shown = re.findall(rf"Step (\d+) of {steps}", text)
        assert (len(shown), shown[0], shown[-1]) == (4, "1", str(steps))
        assert f"4 of {steps} steps are shown" in text and "left out before it" in text


@pytest.mark.parametrize("lesson", ["kmeans", "backprop", "three.mllab"])
def test_a_printed_step_has_no_small_print(export, poppler, lesson):
    pdf = export(f"{lesson} --handout --steps 3:3", "a.pdf")
    page = poppler("pdftohtml", "-xml", "-stdout", "-i", "-zoom", "2", pdf).decode()
    assert min(int(size) / 2 for size in re.findall(r'<fontspec id="\d+" size="(\d+)"', page)) >= 6.5  # points


def test_a_long_run_takes_a_few_pages(export, poppler):
    assert int(re.search(rb"Pages: +(\d+)", poppler("pdfinfo", export("backprop --handout", "a.pdf")))[1]) <= 17


def test_a_comparison_explains_every_pane(export, poppler):
    pdf = poppler("pdftotext", "-raw", export("three.mllab --handout --steps 3:3", "a.pdf"), "-").decode()
    for text in (pdf, export("three.mllab --steps 3:3", "a.html").read_text(encoding="utf-8")):
        assert all(f"{title} · " in text for title in ("Clusters k: 4", "Clusters k: 2", "DBSCAN")) and "SSE" in text


@given(st.lists(st.integers(0, 6), min_size=1, max_size=300), st.integers(0, 300), st.integers(2, 50))
def test_thinning_keeps_the_ends_and_each_phase(phases, first, most):
    steps = range(min(first, len(phases) - 1), len(phases))
    kept = thinned(steps, phases, most)
    assert kept == sorted(set(kept) & set(steps)) and len(kept) == min(most, len(steps))
    assert (kept[0], kept[-1]) == (steps[0], steps[-1])
    assert most < 14 or {phases[i] for i in kept} == {phases[i] for i in steps}
