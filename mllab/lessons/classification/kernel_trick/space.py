"""A view of the lifted space. The cone that holds the lifted points stands upright in it."""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.scene.marks import Labels, Mark, Paths, Regions, Role, Segments

# A rotation whose rows are the view's two level axes and its upright one.
UPRIGHT = np.array([[1, 0, -1], [0, np.sqrt(2), 0], [1, 0, 1]]) / np.sqrt(2)
AXES = ("x₁²", "√2 x₁x₂", "x₂²")


@dataclass(frozen=True)
class Camera:
    turn: float  # radians
    tilt: float = 0.3

    def project(self, lifted: Floats) -> Floats:
        """Lifted points are at most 1 from the origin. Height is stretched a little, to fill the panel."""
        u, v, up = (lifted @ UPRIGHT.T).T
        across, depth = np.cos(self.turn) * u + np.sin(self.turn) * v, np.cos(self.turn) * v - np.sin(self.turn) * u
        return np.column_stack([across, (1.4 * up - 0.5) * np.cos(self.tilt) + depth * np.sin(self.tilt)])

    def frame(self) -> list[Mark]:
        ends, angles = self.project(np.diag([1.05, 0.7, 1.05])), np.linspace(0, 2 * np.pi, 61)
        rim = np.column_stack([np.cos(angles), np.sin(angles), np.ones(61)]) @ UPRIGHT / np.sqrt(2)
        return [
            Paths(key="rim", lines=[self.project(rim)], colour=Role.FAINT),
            Segments(
                key="axes", start=self.project(np.zeros((3, 3))), end=ends, colour=Role.MUTED, width=1.6, arrow=True
            ),
            Labels(key="names", xy=ends, text=AXES, anchor="above", colour=Role.MUTED, bold=True),
        ]

    def sheet(self, normal: Floats, offset: float) -> list[Mark]:
        """A square of the plane normal·φ + offset = 0, near the middle of the cone."""
        if not normal.any():
            return []
        middle = 0.35 * UPRIGHT[2]
        centre = middle - normal * (normal @ middle + offset) / (normal @ normal)
        a, b = 0.5 * np.linalg.svd(normal[None])[2][1:]
        corners = self.project(centre + np.array([a + b, a - b, -a - b, b - a]))
        return [
            Regions(key="sheet", polygons=[corners], colour=Role.ACCENT, fill=1.3),
            Segments(key="edges", start=corners, end=np.roll(corners, 1, axis=0), colour=Role.ACCENT, width=2.4),
        ]


def edge_on(normal: Floats) -> Camera:
    """The camera that sees a plane as a line."""
    u, v, _ = UPRIGHT @ normal
    return Camera(float(np.arctan2(v, u)), 0.0)
