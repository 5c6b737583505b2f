"""The editable table beside the canvas."""
