"""Probabilistic models."""
