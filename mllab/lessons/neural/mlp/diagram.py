"""The network as a picture: weights as edges, and in each neuron a map of its output over the plane."""

from collections.abc import Callable

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessons.neural.mlp.about import ABOUT
from mllab.lessons.neural.mlp.algorithm import Network
from mllab.maths.activations import softmax
from mllab.scene.diagram import NEGATIVE, POSITIVE
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe, View
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Points, Raster, Role, Segments
from mllab.text import number, tr, vector

MOST = 32  # neurons drawn in a layer
CELLS = 22


def drawn_edges(W: Floats) -> tuple[Ints, Ints]:
    """The neurons at their two ends. More than the 200 strongest would only hide one another."""
    W = W[:MOST, :MOST]
    return np.divmod(np.sort(np.argsort(-np.abs(W.ravel()), kind="stable")[:200]), W.shape[1])


class Diagram:
    """Its units are pixels, so the tiles are square."""

    def __init__(
        self, job: Job, net: Network, classes: Ints, signals: Callable[[Floats], list[Floats]], view: View
    ) -> None:
        self.job, self.net, self.classes, self.signals = job, net, classes.tolist(), signals
        port, plane = view.port("network"), view.port(PLANE)
        self.visible = ABOUT.panels[0].visible(plane.bounds or job.bounds, plane.width, plane.height)
        self.width, self.height = port.width / port.scale, port.height / port.scale
        self.sizes = [min(size, MOST) for size in net.sizes]
        widest = 0.55 * self.width / len(self.sizes)
        self.sides = [min(62, widest, 0.86 * (self.height - 16) / n) for n in self.sizes]
        xs = np.linspace(self.sides[0] / 2 + 12, self.width - self.sides[-1] / 2 - 12, len(self.sizes))
        gaps = [min((self.height - 16) / n, 1.7 * side) for n, side in zip(self.sizes, self.sides, strict=True)]
        self.places = [
            np.column_stack([np.full(n, x), self.height / 2 - gap * (np.arange(n) - (n - 1) / 2)])
            for x, n, gap in zip(xs, self.sizes, gaps, strict=True)
        ]

    def _outputs(self, X: Floats) -> list[Floats]:
        *inner, scores = self.signals(X)
        return [*inner, softmax(scores)]

    def _map(self, values: Floats, layer: int, unit: int, bounds: Bounds) -> Raster:
        side, key = round(len(values) ** 0.5), f"neuron {layer} {unit}"
        values = values.reshape(side, side)
        if layer == len(self.sizes) - 1:
            return Raster(
                key=key, values=values, bounds=bounds, shading="classes", colour=self.classes[unit], framed=True
            )
        return Raster(
            key=key, values=values / max(1, np.abs(values).max()), bounds=bounds, shading="signed", framed=True
        )

    def plot(self, theta: Floats, of_gradient: bool) -> Plot:
        marks: list[Mark] = [self._edges(i, W, of_gradient) for i, (W, _) in enumerate(self.net.layers(theta))]
        outputs = self._outputs(self.job.lift(self.job.bounds.grid(CELLS, CELLS))) if self.job.sliceable else []
        for layer, (places, side) in enumerate(zip(self.places, self.sides, strict=True)):
            tile = Bounds(-side / 2, side / 2, -side / 2, side / 2)
            if outputs:
                marks += [
                    self._map(outputs[layer][:, u], layer, u, tile.shifted(*xy)) for u, xy in enumerate(places.tolist())
                ]
            else:  # with more than two inputs there is no plane to map
                marks.append(
                    Points(key=f"layer {layer}", xy=places, size=min(side, 22), hollow=True, colour=Role.MUTED)
                )
        for layer, names in ((0, self.job.names), (-1, [self.job.data.classes[c] for c in self.classes])):
            xy = self.places[layer] - (0, self.sides[layer] / 2 + 11 if outputs else 20)
            marks.append(Labels(key=f"names {layer}", xy=xy, text=names[:MOST], bold=True, motion="cut"))
        legend = [Key("+", POSITIVE, "line"), Key("−", NEGATIVE, "line")]
        title = tr("Gradients") if of_gradient else tr("Weights")
        return Plot(marks, Bounds(0, self.width, 0, self.height), legend=legend, title=title)

    def _edges(self, layer: int, W: Floats, of_gradient: bool) -> Mark:
        i, j = drawn_edges(W)
        left = self.places[layer][i] + (self.sides[layer] / 2, 0)
        right = self.places[layer + 1][j] - (self.sides[layer + 1] / 2, 0)
        strength = np.abs(W[i, j]) / (max(np.abs(W[i, j]).max(), 0 if of_gradient else 2) or 1)
        start, end = (right, left) if of_gradient else (left, right)
        return Segments(
            key=f"edges {layer}",
            start=start,
            end=end,
            colour=np.where(W[i, j] > 0, POSITIVE, NEGATIVE),
            width=0.3 + (4.5 if W.size <= 40 else 2.8) * strength,
            opacity=0.75,
            motion="grow" if of_gradient else "cut",
        )

    def outputs_at(self, x: Floats) -> list[Mark]:
        values = np.concatenate([output[0, :MOST] for output in self._outputs(x)])
        return [
            Labels(
                key="values", xy=np.vstack(self.places), text=[number(round(v, 2), 2) for v in values.tolist()], size=13
            )
        ]

    def probe(self, theta: Floats, pointer: Pointer) -> Probe | None:
        units = [(layer, unit) for layer, n in enumerate(self.sizes) for unit in range(n)]
        nearest = pointer.nearest(np.vstack(self.places), 34)
        if nearest is None or units[nearest][0] == 0:
            return None
        layer, unit = units[nearest]
        W, b = self.net.layers(theta)[layer - 1]
        text = [
            tr("Layer {layer}, neuron {unit}", layer=layer, unit=unit + 1),
            tr("Weights {weights}; bias {bias}", weights=vector(W[:, unit]), bias=b[unit]),
        ]
        ring = Points(
            key="ring", xy=self.places[layer][[unit]], shape="ring", size=1.5 * self.sides[layer], colour=Role.ACCENT
        )
        if not self.job.sliceable:
            return Probe(text, {"network": [ring]})
        large = self._map(
            self._outputs(self.job.lift(self.visible.grid(48, 48)))[layer][:, unit], layer, unit, self.visible
        )
        return Probe(text, {"network": [ring], PLANE: [large, self.job.cloud(Role.INK, Role.INK)]})
