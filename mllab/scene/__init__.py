"""What a step looks like and says, as plain data with no Qt in it."""
