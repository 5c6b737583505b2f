"""A regression tree is CART with variance as its impurity, and the mean as each leaf's answer."""

from mllab.lessons.classification.cart.algorithm import Cart, weighted_impurity
from mllab.maths.impurity import variance
from mllab.maths.trees.growth import Sample


def by_squared_error(sample: Sample, max_depth: int, min_leaf: int, min_gain: float) -> Cart:
    """The mean makes a leaf's squared error least, and that least error is n times the variance.

    So the split that lowers the size-weighted variance most also lowers the squared error most.
    """
    return Cart(sample, variance, max_depth, min_leaf, min_gain)


KEYS = (variance, weighted_impurity)
