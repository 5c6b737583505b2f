"""How an evaluation lesson names the classifier that it judges."""

from mllab import catalogue
from mllab.lessonkit.parameters import Choice, Settings
from mllab.text import tr


def classifier_parameters(usual: str) -> tuple[Choice, Settings]:
    titles = {entry.id: entry.title for entry in catalogue.ENTRIES if entry.classifier}
    return (
        Choice("classifier", tr("Model"), tr("The classifier to judge."), usual, titles, implies={"settings": ""}),
        Settings(
            "settings",
            tr("Its settings"),
            tr("Its parameters, such as k=1 or max_depth=3, with spaces between."),
            "",
            of="classifier",
        ),
    )
