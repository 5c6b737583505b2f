"""The lessons, by family."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _Callable(ModuleType):
    """Once imported, this package takes the name of the public function `mllab.lessons`, so it must do its work."""

    def __call__(self) -> Any:
        return import_module("mllab.api").lessons()


sys.modules[__name__].__class__ = _Callable
