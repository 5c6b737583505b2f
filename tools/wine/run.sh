#!/bin/sh
# Tests, builds and installs the Windows app under Wine. `make wine` calls it, and docs/testing.md says what it needs.
# Usage: run.sh [setup] [test] [app]
set -eu
root=$(pwd)
work=$root/build/wine
export LANG=C.UTF-8 WINEDEBUG=-all WINEPREFIX="$work/prefix"
# Wine's own ucrtbase lacks complex numbers, and its debugger would wait for a click after a crash.
export WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=;ucrtbase,mscms=n,b"
export PYTHONPATH="Z:$root" WINEPATH="Z:$work/python/Library/bin"
unset PYTHONDONTWRITEBYTECODE
loader=$(command -v wine64 || command -v /usr/lib/wine/wine64 || command -v wine)

# Python cannot start under Wine if its output is a file, so it goes through a pipe.
wine() { bash -o pipefail -c '"$@" </dev/null 2>&1 | cat' - "$loader" "$@"; }
python() { wine "$work/python/python.exe" "$@"; }

prefix() {
    rm -rf "$WINEPREFIX"
    "$loader" wineboot -i >/dev/null 2>&1
    "$loader" winecfg -v win10
    for name in icuuc mscms bcryptprimitives; do cp "$work/missing.dll" "$WINEPREFIX/drive_c/windows/system32/$name.dll"; done
    cp --remove-destination "$work/python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32"
}

setup_stage() {
    rm -rf "$work/python"
    micromamba create -q -y -p "$work/python" --platform win-64 -c conda-forge python=3.11
    rm -rf "$work/python/lib" # it would hide Lib
    .venv/bin/uv pip install -q --python-platform windows --python-version 3.11 \
        --target "$work/python/Lib/site-packages" -r pyproject.toml --extra dev --extra build
    x86_64-w64-mingw32-gcc -shared -DWIN32_LEAN_AND_MEAN -o "$work/missing.dll" tools/wine/missing.c -ladvapi32
    prefix
}

test_stage() {
    # shellcheck disable=SC2086
    python -m pytest -q -p no:cacheprovider ${OPTIONS:-} # in one process, since real windows share the focus
}

app_stage() {
    (cd "$work" && python -m tools.app)
    version=$(PYTHONPATH= .venv/bin/python -c 'import mllab; print(mllab.__version__)')
    makensis -V2 "-XTarget amd64-unicode" "-DVERSION=$version" "-DAPP=$work/dist/mllab" tools/app/windows.nsi
    WINEPREFIX=$work/fresh
    prefix
    python -m tests.installed --installer "Z:$work/dist/mllab-windows-setup.exe"
}

mkdir -p "$work"
for stage; do "${stage}_stage"; done
