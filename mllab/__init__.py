"""ML Lab: watch machine-learning algorithms run, step by step."""

__version__ = "0.1.0"
