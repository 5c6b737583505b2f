"""The settings of the generated data set, applied as they change."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

from PySide6.QtWidgets import QDialog, QLayout, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.document import Document
from mllab.app.panels.controls import EDITORS
from mllab.data.dataset import MAX_ROWS
from mllab.data.generators import GENERATORS, Recipe
from mllab.lessonkit.about import SEED
from mllab.lessonkit.parameters import Choice, Integer, Number
from mllab.text import tr

SETTINGS = (
    Choice(
        "generator", tr("Shape"), tr("The kind of data to make."), "blobs", {n: g.title for n, g in GENERATORS.items()}
    ),
    Integer("size", tr("Points"), tr("How many points to make."), 300, 1, MAX_ROWS, (10, 10_000), log=True),
    Number("noise", tr("Noise"), tr("How far points stray from the shape."), 0.3, 0, 1),
    Integer("groups", tr("Classes"), tr("How many groups to make."), 4, 1, 50, (1, 10)),
    replace(SEED, help=tr("The same seed gives the same points."), slider=(0, 50)),
)


class GeneratorDialog(QDialog):
    def __init__(self, document: Document, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._appearance = document, appearance
        self.recipe = Recipe("blobs")
        appearance.word(self, windowTitle=tr("Generate data"))
        self.editors = {p.name: EDITORS[type(p)](p, appearance) for p in SETTINGS}
        layout = QVBoxLayout(self)
        for name, editor in self.editors.items():
            editor.edited.connect(partial(self.change, name))
            layout.addWidget(editor)
        layout.addStretch()
        done = appearance.button(tr("Close"))
        done.clicked.connect(self.accept)
        layout.addWidget(done)

    def change(self, name: str, value: Any, gesture: object = None) -> None:
        recipe = replace(self.recipe, **{name: value})
        self.recipe = replace(recipe, groups=None) if name == "generator" else recipe
        self._document.load(self.recipe.make(), gesture, mine=False)
        self._show_values()

    def open_beside(self, corner: QWidget) -> None:
        """Over the side panel, so that the points stay in view."""
        self._show_values()
        self.resize(round(self._appearance.style.px(270)), self.height())
        self.move(corner.mapToGlobal(corner.rect().bottomLeft()))
        self.show()
        for widget in (*self.editors.values(), self):  # only now do the editors know their width, and so their height
            cast(QLayout, widget.layout()).activate()
        self.resize(self.width(), self.sizeHint().height())

    def _show_values(self) -> None:
        kind = GENERATORS[self.recipe.generator]
        values = {**vars(self.recipe), "groups": self.recipe.groups or kind.groups or 1}
        for name, editor in self.editors.items():
            editor.show_value(values[name])
        self.editors["groups"].setEnabled(kind.any_groups)
