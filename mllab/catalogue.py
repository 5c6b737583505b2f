"""Every lesson. The side panel, the command line and the conformance tests all read this list."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from mllab.text import InputError, Text, listed, tr

if TYPE_CHECKING:
    from mllab.engine.about import About
    from mllab.engine.lesson import Lesson

FAMILIES = {
    "classification": tr("Classification"),
    "clustering": tr("Clustering"),
    "neural": tr("Neural networks"),
    "optimisation": tr("Optimisation"),
}


@dataclass(frozen=True)
class Entry:
    id: str
    family: str
    title: Text
    also: str = ""  # further words that the search box finds it by

    @property
    def package(self) -> str:
        return f"mllab.lessons.{self.family}.{self.id.replace('-', '_')}"

    def about(self) -> "About":
        return cast("About", import_module(f"{self.package}.about").ABOUT)

    def lesson(self) -> "type[Lesson[Any]]":
        """Imports the algorithm, and with it scipy: for the worker, not the window."""
        return cast("type[Lesson[Any]]", import_module(f"{self.package}.lesson").LESSON)


ENTRIES = (
    Entry("cart", "classification", tr("Decision tree (CART)"), "gini entropy split"),
    Entry("kmeans", "clustering", tr("k-means"), "lloyd centroid voronoi"),
    Entry("agglomerative", "clustering", tr("Agglomerative clustering"), "hierarchical dendrogram linkage agnes 层次"),
    Entry("som", "clustering", tr("Self-organising map"), "kohonen self-organizing"),
    Entry("mlp", "neural", tr("Multilayer perceptron"), "backpropagation deep learning"),
    Entry("ga", "optimisation", tr("Genetic algorithm"), "evolution crossover mutation optimization"),
    Entry("pso", "optimisation", tr("Particle swarm"), "optimization"),
    Entry("cmaes", "optimisation", tr("CMA-ES"), "evolution strategy covariance optimization 进化策略"),
)
FIRST_LESSON = "kmeans"


def entry(lesson: str) -> Entry:
    for candidate in ENTRIES:
        if candidate.id == lesson.lower():
            return candidate
    names = listed(e.id for e in ENTRIES)
    raise InputError(tr("There is no lesson “{name}”. The lessons are: {names}.", name=lesson, names=names))
