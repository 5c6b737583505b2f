"""Assignments in the window: setting them, answering them and marking them."""
