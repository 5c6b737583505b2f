"""Practice: the run waits before a decision, and asks the student for it."""
