"""Starts ML Lab from a checkout."""

from mllab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
