import os

# Off the screen, Qt for Windows finds none of the system's fonts.
os.environ.setdefault("QT_QPA_PLATFORM", "windows" if os.name == "nt" else "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import multiprocessing
import subprocess
from hashlib import sha256

import pytest
from hypothesis import HealthCheck, settings

from mllab.workers import child


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="run every case of the sweeps, and the slow tests")
    parser.addoption("--share", type=int, help="which share of the sweeps to run, in place of the commit's")


def _share(config):
    """Each commit takes another share of the sweeps, so that every case gets its turn."""
    if (share := config.getoption("share")) is not None:
        return share
    commit = subprocess.getoutput(f'git -C "{config.rootpath}" rev-parse HEAD')
    return int.from_bytes(sha256(commit.encode()).digest()[:2])


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("thorough"):
        terminalreporter.line(f"To run the same cases again: --share {_share(config)}")


def pytest_configure(config):
    thorough = config.getoption("thorough")
    seeded = {"derandomize": True, "deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
    settings.register_profile("seeded", max_examples=40 if thorough else 20, **seeded)
    settings.load_profile("seeded")
    if not thorough and "forkserver" in multiprocessing.get_all_start_methods():
        # Most of a window test's time would go to its processes' imports.
        child.CONTEXT = multiprocessing.get_context("forkserver")
        child.CONTEXT.set_forkserver_preload([child.WORKER, "mllab.workers.typesetter", "mllab.maths.distances"])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """One process takes all of a lesson's checks, so that its demonstrations are recorded once."""
    for item in items:
        if lesson := getattr(item, "callspec", None) and item.callspec.params.get("lesson"):
            item.add_marker(pytest.mark.xdist_group(lesson))
    if not config.getoption("thorough"):
        share = _share(config)
        config.hook.pytest_deselected(items=[item for item in items if not _quick(item, share)])
        items[:] = [item for item in items if _quick(item, share)]


def _quick(item, share):
    if sweep := item.get_closest_marker("sweep"):
        return (sha256(item.name.encode()).digest()[0] + share) % sweep.kwargs["one_in"] == 0
    return not item.get_closest_marker("slow")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own settings or autosaves."""
    monkeypatch.setenv("MLLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
