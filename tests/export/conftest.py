import os
import shutil
import subprocess

import pytest

from mllab.cli import main
from mllab.documents.experiment import Experiment
from mllab.documents.saved import Saved, save

NAMES = ("<b>", "a_b$", "=1+1", "</script>&amp;")


@pytest.fixture
def export(tmp_path, monkeypatch, qapp):
    """Runs `mllab export`, with awkward names in names.csv and a comparison in three.mllab."""
    monkeypatch.chdir(tmp_path)
    rows = [f"{'uv'[i % 2]},{'pqr'[i % 3]},{NAMES[2 + i % 2]}" for i in range(12)]
    (tmp_path / "names.csv").write_text("\n".join([f"{NAMES[0]},{NAMES[1]},class", *rows]))
    first = Experiment.start("kmeans")
    three = Experiment.comparing([first, first.with_values({"k": 2}), Experiment.start("dbscan")])
    save(tmp_path / "three.mllab", Saved(three, 3))

    def export(line, out):
        assert main(["export", *line.split(), "--out", out]) == 0
        return tmp_path / out

    return export


@pytest.fixture
def poppler():
    if not shutil.which("pdftotext"):
        pytest.skip("poppler-utils is not installed")
    return lambda *command: subprocess.run(command, capture_output=True, check=True).stdout


@pytest.fixture
def browser(tmp_path):
    """Opens a file in headless Chromium, and returns what that prints."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not installed")
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    flags = [
        "--headless",
        "--no-first-run",
        f"--user-data-dir={tmp_path / 'profile'}",
        *(f"--disable-{q}" for q in quiet),
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)

    def browser(path, *wanted):
        command = [program, *flags, *wanted, path.as_uri()]
        return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()

    return browser
