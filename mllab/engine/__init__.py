"""Runs lessons: their declarations, the recorder and the worker process. No Qt."""
