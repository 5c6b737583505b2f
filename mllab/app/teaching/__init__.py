"""The lecture hall: lectures, and presenting."""
