"""Setting assignments, and marking what comes back."""
