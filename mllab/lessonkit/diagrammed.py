"""A lesson whose panels may be diagrams. Pointing at a number in one gives it in full."""

from abc import abstractmethod
from collections.abc import Mapping

from mllab.lessonkit.lesson import Lesson, S, Step
from mllab.scene.diagram import Diagram
from mllab.scene.frame import Plot, Pointer, Probe

Sketches = Mapping[str, Diagram | Plot]


class Diagrammed(Lesson[S]):
    @abstractmethod
    def sketch(self, step: Step[S]) -> Sketches: ...

    def draw(self, step: Step[S]) -> dict[str, Plot]:
        return {key: made.plot() if isinstance(made, Diagram) else made for key, made in self.sketch(step).items()}

    def probe(self, step: Step[S], pointer: Pointer) -> Probe | None:
        made = self.sketch(step)[pointer.panel]
        return made.probe(pointer) if isinstance(made, Diagram) else None
