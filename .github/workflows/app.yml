name: Build the app

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-22.04, program: dist/mllab/mllab }
          - { system: windows-latest, program: dist/mllab/mllab.exe }
          - { system: macos-latest, program: dist/ML Lab.app/Contents/MacOS/mllab }
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install -e ".[build]"
      - run: sh resources/setup/qt-libraries.sh python window
      - run: python -m tools.app
      - run: python -m tests.installed "${{ matrix.program }}"
      - if: runner.os == 'Linux'
        run: tar -C dist -czf dist/mllab-linux.tar.gz mllab
      - if: runner.os == 'macOS'
        run: ditto -c -k --keepParent "dist/ML Lab.app" dist/mllab-macos.zip
      - if: runner.os == 'Windows'
        shell: pwsh
        run: |
          choco install innosetup --no-progress -y
          $version = python -c "import mllab; print(mllab.__version__)"
          iscc "/DVersion=$version" tools\app\windows.iss
      - uses: actions/upload-artifact@v4
        with:
          name: mllab-${{ runner.os }}
          path: dist/mllab-*
