"""`python -m tools.wheels` checks that ML Lab installs from wheels alone on each system, and says what each lacks."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PYTHONS = ("3.11", "3.15")
# uv's name for it, the oldest macOS, and then sys_platform, platform_machine and platform_release.
SYSTEMS = {
    "Windows": ("x86_64-pc-windows-msvc", "", "win32", "AMD64", "10"),
    "Windows on ARM": ("aarch64-pc-windows-msvc", "", "win32", "ARM64", "11"),
    "macOS 13, Intel": ("x86_64-apple-darwin", "13.0", "darwin", "x86_64", "22.6.0"),
    "macOS 13, Apple silicon": ("aarch64-apple-darwin", "13.0", "darwin", "arm64", "22.6.0"),
    "macOS 14, Apple silicon": ("aarch64-apple-darwin", "14.0", "darwin", "arm64", "23.6.0"),
    "Linux, glibc 2.34": ("x86_64-manylinux_2_34", "", "linux", "x86_64", "6.1.0-generic"),
    "Linux on ARM, glibc 2.39": ("aarch64-manylinux_2_39", "", "linux", "aarch64", "6.8.0-generic"),
}


def resolves(system: str, python: str) -> bool:
    target, macos, *facts = SYSTEMS[system]
    project = tomllib.loads(Path(__file__).parents[1].joinpath("pyproject.toml").read_text(encoding="utf-8"))
    wanted = [Requirement(line) for line in project["project"]["dependencies"]]
    # uv knows no release of another system, so the markers are judged here.
    markers = dict(zip(("sys_platform", "platform_machine", "platform_release"), facts, strict=True))
    absent = [r.name for r in wanted if r.marker and not r.marker.evaluate({**markers, "python_version": python})]
    done = subprocess.run(
        [
            sys.executable,
            *f"-m uv pip compile - --no-build --python-version {python} --python-platform {target}".split(),
        ],
        input="\n".join(f"{r.name}{r.specifier}" for r in wanted if r.name not in absent),
        env={**os.environ, "MACOSX_DEPLOYMENT_TARGET": macos},
        capture_output=True,
        text=True,
    )
    outcome = done.stderr if done.returncode else f"without {' and '.join(absent)}" if absent else "whole"
    print(f"{system}, Python {python}: {outcome}")
    return not done.returncode


if __name__ == "__main__":
    raise SystemExit(sum(not resolves(system, python) for system in SYSTEMS for python in PYTHONS))
