"""ML Lab: watch machine-learning algorithms run, step by step. docs/python.md describes the names here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mllab.api import Run, Step, draw, load, run, sweep
    from mllab.api import lessons as lessons  # type: ignore[no-redef,unused-ignore]
    from mllab.text import InputError

__version__ = "0.1.0"
__all__ = ["InputError", "Run", "Step", "draw", "lessons", "load", "run", "sweep"]


def __getattr__(name: str) -> Any:
    """On demand, since the window and each of its workers import this package before anything else."""
    if name not in __all__:
        raise AttributeError(f"module 'mllab' has no attribute {name!r}")
    return getattr(import_module("mllab.api"), name)


def __dir__() -> list[str]:
    return __all__
