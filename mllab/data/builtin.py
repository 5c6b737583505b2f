"""Data sets that come with the app. Their sources are in resources/data/README.md."""

from dataclasses import dataclass, replace

from mllab.data.dataset import Dataset
from mllab.data.generators import GENERATORS, Recipe, hill
from mllab.paths import RESOURCES
from mllab.text import Text, tr

PASTED = tr("Pasted cells")


@dataclass(frozen=True)
class Table:
    title: Text
    file: str

    def make(self) -> Dataset:
        from mllab.data.reading.files import read_text  # kept off the window's start-up path

        return replace(
            read_text("", (RESOURCES / "data" / self.file).read_text(encoding="utf-8")).data, name=self.title
        )


TABLES = {
    "iris": Table(tr("Iris (Fisher, 1936)"), "iris.csv"),
    "weather": Table(tr("Weather (Quinlan, 1986)"), "weather.csv"),
}
NAMES = (*GENERATORS, *TABLES, "hill")


def built_in(name: str) -> Dataset:
    if name == "hill":
        return hill()
    return TABLES[name].make() if name in TABLES else Recipe(name).make()
