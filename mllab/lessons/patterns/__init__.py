"""Patterns, links and outliers."""
