#!/bin/sh
# Puts the ML Lab in this folder in your applications menu, and makes .mllab files open with it.
# Run it again after moving the folder. With --remove, it takes all that back.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/mllab.desktop
kind=$share/mime/packages/mllab.xml
icon=$share/icons/hicolor/scalable/apps/mllab.svg

mkdir -p "$(dirname "$entry")" "$(dirname "$kind")" "$(dirname "$icon")"
if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$kind" "$icon"
else
    cp "$here/_internal/resources/icons/app.svg" "$icon"
    # The format escapes a quoted word, and then the whole line again.
    program=$(printf %s "$here/mllab" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    cat >"$entry" <<END
[Desktop Entry]
Type=Application
Name=ML Lab
Comment=Watch machine-learning algorithms run, step by step
Comment[zh_CN]=一步一步观看机器学习算法的运行
Exec="$program" %f
Icon=mllab
Terminal=false
Categories=Education;ArtificialIntelligence;
MimeType=application/x-mllab;
StartupWMClass=mllab
END
    cat >"$kind" <<END
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-mllab">
    <comment>ML Lab experiment or lecture</comment>
    <comment xml:lang="zh_CN">ML Lab 实验或讲稿</comment>
    <icon name="mllab"/>
    <glob pattern="*.mllab"/>
  </mime-type>
</mime-info>
END
fi
update-mime-database "$share/mime" >/dev/null
update-desktop-database "$share/applications"
