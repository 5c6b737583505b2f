"""Running the user's own code: starter files, checked against the lesson, and new algorithms."""
