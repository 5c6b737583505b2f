"""What several algorithms share. Nothing here draws or speaks."""
