"""Reads data files as people save them. Whatever is guessed or skipped is said in a warning."""
