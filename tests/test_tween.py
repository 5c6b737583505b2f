import numpy as np

from mllab.scene.frame import Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Points
from mllab.scene.tween import Tween


def plot(**places):
    return Plot([Points(key=key, xy=np.array([[x, 0.0]])) for key, x in places.items()], Bounds(0, 1, 0, 1))


def test_a_glide_ends_exactly_wherever_it_began():
    ended = Tween(plot(a=1e300, b=np.nan), plot(a=0.3, b=0.7)).at(1)
    assert [mark.xy[0, 0] for mark in ended.marks] == [0.3, 0.7]


def test_layers_keep_the_order_of_the_marks():
    layers = Tween(plot(a=0, c=0, d=0, e=0, f=0), plot(a=0, b=0, c=1, d=0, e=0, f=1)).layers
    found = [("".join(mark.key for mark in layer.at(0.5)), layer.still) for layer in layers]
    assert found == [("ab", False), ("c", False), ("de", True), ("f", False)]
