"""The shape of the package, beyond the layers that import-linter checks."""

from graphlib import CycleError, TopologicalSorter
from importlib.util import find_spec
from pathlib import Path

import grimp
import pytest


@pytest.fixture(scope="module")
def graph():
    """With the imports inside functions and under TYPE_CHECKING."""
    return grimp.build_graph("mllab", include_external_packages=True, cache_dir=None)


def test_no_module_imports_itself_by_way_of_others(graph):
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(imports) > 100
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail("an import circle: " + " → ".join(reversed(error.args[1])))


def test_the_session_needs_no_widget(graph):
    needed = graph.find_upstream_modules("mllab.app.session") | {"mllab.app.session"}
    sources = [find_spec(module).origin for module in needed if module.startswith("mllab.")]
    assert len(sources) > 5 and "pyqtgraph" not in needed
    assert not [source for source in sources if "QtWidgets" in Path(source).read_text(encoding="utf-8")]
