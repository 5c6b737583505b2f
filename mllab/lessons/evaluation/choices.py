"""How an evaluation lesson names the classifier that it judges."""

from collections.abc import Mapping

from mllab import catalogue
from mllab.lessonkit.parameters import Choice, Settings
from mllab.text import tr


def classifier_parameters(usual: str, when: Mapping[str, tuple[str, ...]] | None = None) -> tuple[Choice, Settings]:
    titles = {entry.id: entry.title for entry in catalogue.ENTRIES if entry.classifier}
    return (
        Choice(
            "classifier",
            tr("Model"),
            tr("The classifier to judge."),
            usual,
            titles,
            implies={"settings": ""},
            when=when or {},
        ),
        Settings(
            "settings",
            tr("Its settings"),
            tr("Its parameters, such as k=1 or max_depth=3, with spaces between."),
            "",
            of="classifier",
            when=when or {},
        ),
    )
