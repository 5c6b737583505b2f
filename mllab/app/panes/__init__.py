"""One to four canvases, each with its own run."""
