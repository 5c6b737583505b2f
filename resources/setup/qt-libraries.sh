#!/bin/sh
# Installs the system libraries and fonts that Qt lacks on Debian and Ubuntu, and names them elsewhere.
# Usage: qt-libraries.sh PYTHON window|headless
set -eu
[ "$(uname)" = Linux ] || exit 0

qt=$("$1" -c 'import importlib.util as u; print(u.find_spec("PySide6").submodule_search_locations[0])')/Qt
files="$qt/lib/libQt6Widgets.so.6 $qt/plugins/platforms/libqoffscreen.so"
[ "$2" = headless ] || files="$files $qt/plugins/platforms/libqxcb.so"

missing() {
    # shellcheck disable=SC2086
    ldd $files | awk '/not found/ { print $1 }' | sort -u
}

# Debian names a library's package after its file, with a few exceptions.
package() {
    case $1 in
        libglib-2.0* | libgthread-2.0*) echo libglib2.0-0 ;;
        libz.so*) echo zlib1g ;;
        *) echo "$1" | sed -E 's/([0-9])\.so\./\1-/; s/\.so\.//' | tr '[:upper:]' '[:lower:]' ;;
    esac
}

libraries=$(missing)
packages=$(for library in $libraries; do package "$library"; done)
[ -n "$(fc-list :lang=zh-cn 2>/dev/null)" ] || packages="$packages fontconfig fonts-noto-cjk"
[ -n "$packages" ] || exit 0

if command -v apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
    echo "Installing what Qt needs:" $packages
    # shellcheck disable=SC2086
    { $sudo apt-get update -qq; $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages >/dev/null; } || true
fi

[ -n "$(fc-list :lang=zh-cn 2>/dev/null)" ] || echo "No Chinese font was found. Install Noto Sans CJK to use ML Lab in Chinese." >&2
libraries=$(missing)
if [ -n "$libraries" ]; then
    echo "Qt needs these system libraries. Install them with your package manager:" $libraries >&2
    exit 1
fi
