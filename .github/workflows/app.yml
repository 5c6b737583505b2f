name: Test and build the app

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[dev]"
      - run: sh resources/setup/qt-libraries.sh python headless
      - run: python -m pytest -q ${{ runner.os != 'Windows' && '-n auto --dist loadgroup' || '' }}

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
          choco install nsis --no-progress -y
          $version = python -c "import mllab; print(mllab.__version__)"
          & "${env:ProgramFiles(x86)}\NSIS\makensis.exe" "/DVERSION=$version" tools\app\windows.nsi
          python -m tests.installed --installer dist\mllab-windows-setup.exe
      - uses: actions/upload-artifact@v4
        with:
          name: mllab-${{ runner.os }}
          path: dist/mllab-*
