"""Experiments and lectures, and the files that store them."""
