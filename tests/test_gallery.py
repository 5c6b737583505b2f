import re

import pytest
from PySide6.QtGui import QImage

from mllab import catalogue
from mllab.lessonkit.about import load_about
from tests.helpers import run
from tools import gallery

pytestmark = pytest.mark.usefixtures("qapp")


def test_it_writes_small_real_pictures_and_links_that_lead_somewhere(tmp_path):
    folder, thumbnails = tmp_path / "docs" / "reference", tmp_path / "resources" / "thumbnails"
    thumbnails.mkdir(parents=True)
    (thumbnails / "retired.webp").touch()
    gallery.write_gallery(tmp_path, [catalogue.entry(name) for name in ("pca", "wasserstein", "kmeans")])
    pictures = sorted(thumbnails.iterdir())
    assert [path.stem for path in pictures] == ["kmeans", "pca", "wasserstein"]
    for path in pictures:
        image = QImage(path)
        assert (image.width(), image.height()) == (gallery.WIDTH, gallery.HEIGHT) and path.stat().st_size < 30_000
        assert len({image.pixel(x, y) for x in range(0, 600, 5) for y in range(0, 440, 5)}) > 100
    pages = {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.md")}
    assert pages.keys() == {"README.md", "measures.md", "clustering.md"}
    for target in re.findall(r'(?:\]\(|src=")([^)"]+)', "".join(pages.values())):
        name, _, anchor = target.partition("#")
        assert ((gallery.ROOT / gallery.FOLDER if name == "../lessons.md" else folder) / name).is_file()
        assert not anchor or f"\n## {anchor}\n" in pages[name]
    assert "at most 2,000,000 training rows" in pages["clustering.md"]
    assert "| `k` | 4 | a whole number from 1 to 100 |" in pages["clustering.md"]


@pytest.mark.parametrize("entry", catalogue.ENTRIES, ids=lambda entry: entry.id)
def test_every_parameter_and_preset_has_a_whole_row(entry):
    about = load_about(entry)
    lines = "\n".join(gallery.section(entry)).splitlines()
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines if line.startswith("| `")]
    expected = [(p.name, 4) for p in about.own_parameters] + [(p.id, 2) for p in about.presets]
    assert [(cells[0].strip(" `"), len(cells)) for cells in rows] == expected


@pytest.mark.parametrize("lesson", gallery.PHASES)
def test_the_phases_pictured_exist(lesson):
    assert gallery.PHASES[lesson] in {state.phase for state in run(lesson).states}
