# PyInstaller's recipe. Analysis, PYZ, EXE, COLLECT, BUNDLE and SPECPATH are given by PyInstaller.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files

from mllab import __version__
from tools.app import contents, notices

ROOT, BUILD = Path(SPECPATH).parents[1], Path("build").resolve()

found = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    hiddenimports=contents.modules(),
    datas=[
        (str(ROOT / "resources"), "resources"),
        *contents.sources(),
        *contents.waypoints(),
        *(file for name in contents.WITH_DATA for file in collect_data_files(name)),
    ],
    excludes=contents.UNUSED_MODULES,
)
binaries, datas = contents.linked(contents.trimmed(found.binaries)), contents.trimmed(found.datas)
sources = [source for _, source, _ in (*binaries, *datas, *found.pure, *found.scripts)]
credits = notices.write(BUILD / "THIRD-PARTY-NOTICES.txt", sources)
datas.append((credits.name, str(credits), "DATA"))

icon = {"win32": "app.ico", "darwin": "app.icns"}.get(sys.platform)
icon = icon and str(contents.write_icon(BUILD / icon))
archive = PYZ(found.pure)
# On Windows a program either has a console or cannot print, so the command line is a second one.
names = {"ML Lab": False, "mllab": True} if sys.platform == "win32" else {"mllab": False}
programs = [
    EXE(archive, found.scripts, name=name, console=console, icon=icon, exclude_binaries=True, upx=False)
    for name, console in names.items()
]
folder = COLLECT(*programs, binaries, datas, name="mllab", upx=False)

if sys.platform == "darwin":
    document = {
        "CFBundleTypeName": "ML Lab experiment or lecture",
        "CFBundleTypeExtensions": ["mllab"],
        "CFBundleTypeRole": "Editor",
        "LSHandlerRank": "Owner",
    }
    plist = {"CFBundleDocumentTypes": [document], "NSHighResolutionCapable": True}
    BUNDLE(folder, name="ML Lab.app", icon=icon, bundle_identifier="mllab", version=__version__, info_plist=plist)
