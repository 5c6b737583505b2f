"""What goes into the built app, where PyInstaller cannot tell."""

import re
from pathlib import Path

import pptx.oxml
from PyInstaller.depend.bindepend import get_imports
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon

import mllab
from mllab.export.media import start_qt
from mllab.paths import RESOURCES

PACKAGE = Path(mllab.__file__).parent
WITH_DATA = ("ziamath", "ziafont", "latex2mathml", "pptx")  # fonts, symbol tables and templates
# Libraries import these if they are there, and the tests' environment has some.
UNUSED_MODULES = [
    *("tkinter", "matplotlib", "pytest", "hypothesis", "sklearn", "mypy", "setuptools", "yaml"),
    *("PyQt5", "PyQt6", "PySide2", "OpenGL", "numba", "cupy", "h5py", "pandas", "colorcet", "pyqtgraph.examples"),
    *(
        f"PIL.{name}" for name in ("_avif", "_webp", "_imagingcms", "_imagingft", "_imagingtk")
    ),  # pictures are read in the commonest formats alone
    *(f"lxml.{name}" for name in ("objectify", "html", "isoschematron", "sax", "builder")),
    *("ssl", "_ssl", "_hashlib"),  # OpenSSL: there is no network, and Python has hashes of its own
    *("scipy.stats", "scipy.signal", "scipy.integrate", "polars", "networkx", "IPython", "openpyxl"),
    "pkg_resources",  # without setuptools, it stops the app from starting
    *("PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick", "readline", "threadpoolctl"),
]
UNUSED_FILES = re.compile(
    r"""PySide6/.*(translations/(?!qtbase_zh_CN)|Qt6?(Qml|Quick|VirtualKeyboard|Pdf|EglF|Network)|virtualkeyboard|qpdf
                   |egldevice|generic/|opengl32sw|q(gtk3|eglfs|linuxfb|minimal|vkkhrdisplay|vnc|direct2d|tga|wbmp|tiff))
      | babel/locale-data/(?!(root|en|en_US|zh|zh_Hans)\.dat)""",
    re.VERBOSE,
)
Entry = tuple[str, str, str]  # PyInstaller's: where it goes, where it is, and its kind


def modules() -> list[str]:
    """Lessons and the jobs of other processes are imported by name."""
    paths = (path.relative_to(PACKAGE.parent).with_suffix("") for path in sorted(PACKAGE.rglob("*.py")))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"]


def sources() -> list[tuple[str, str]]:
    """Students read the source in the app."""
    return [(str(path), str(path.parent.relative_to(PACKAGE.parent))) for path in PACKAGE.rglob("*.py")]


def waypoints() -> list[tuple[str, str]]:
    """python-pptx reaches its template for notes by way of oxml/.., so that folder must be there."""
    return [(pptx.oxml.__file__, "pptx/oxml")]


def trimmed(entries: list[Entry]) -> list[Entry]:
    """A link's source is its target, so a link to an unused file goes too."""
    return [entry for entry in entries if not any(UNUSED_FILES.search(Path(end).as_posix()) for end in entry[:2])]


def linked(binaries: list[Entry]) -> list[Entry]:
    """Without those of Linux's libraries that only a trimmed file needed, such as GTK's."""
    system = {e[0]: e for e in binaries if re.fullmatch(r"lib(?!python)[^/]*\.so[.\d]*", e[0]) and e[2] == "BINARY"}
    kept = [entry for entry in binaries if entry[0] not in system]
    for _, source, kind in kept if system else ():  # it grows as needs are found
        kept += [system.pop(name) for name, _ in (get_imports(source) if kind != "SYMLINK" else ()) if name in system]
    return kept


def write_icon(path: Path) -> Path:
    start_qt()
    if not QIcon(str(RESOURCES / "icons" / "app.svg")).pixmap(QSize(256, 256), 1.0).save(str(path)):
        raise OSError(f"Qt cannot write {path}")
    return path
