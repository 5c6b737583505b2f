"""`python -m tools.app` builds dist/mllab, or on macOS dist/ML Lab.app, for the system that it runs on."""

import shutil
import subprocess
import sys
from pathlib import Path

import PyInstaller.__main__

from mllab.paths import RESOURCES

MOST_MB = 450


def main() -> None:
    PyInstaller.__main__.run([str(Path(__file__).with_name("mllab.spec")), "--noconfirm", "--log-level=WARN"])
    folder = Path("dist/mllab")
    shutil.copy("build/THIRD-PARTY-NOTICES.txt", folder)
    if sys.platform == "linux":
        shutil.copy(RESOURCES / "setup" / "add-to-menu.sh", folder)
        # Only Python's own libraries: stripping damages some of those that wheels carry.
        python = [*folder.glob("_internal/libpython*"), *folder.glob("_internal/python3*/lib-dynload/*.so")]
        subprocess.run(["strip", "--strip-debug", *python], check=True)
    size = sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6
    print(f"{folder}: {size:.0f} MB")
    if size > MOST_MB:
        raise SystemExit(f"That is more than {MOST_MB} MB.")


if __name__ == "__main__":
    main()
