import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from hashlib import sha256

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="run every case of the sweeps, and the slow tests")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """One process takes all of a lesson's checks, so that its demonstrations are recorded once."""
    for item in items:
        if lesson := getattr(item, "callspec", None) and item.callspec.params.get("lesson"):
            item.add_marker(pytest.mark.xdist_group(lesson))
    if not config.getoption("thorough"):
        left_out = [item for item in items if not _quick(item)]
        config.hook.pytest_deselected(items=left_out)
        items[:] = filter(_quick, items)


def _quick(item):
    """A sweep's share is spread by a hash of the names, so it is the same on every run."""
    if sweep := item.get_closest_marker("sweep"):
        return sha256(item.name.encode()).digest()[0] % sweep.kwargs["one_in"] == 0
    return not item.get_closest_marker("slow")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own settings or autosaves."""
    monkeypatch.setenv("MLLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
