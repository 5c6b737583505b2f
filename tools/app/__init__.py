"""Builds the app that needs no Python."""
