"""The canvas: panels, camera, motion and the drawing tools."""
