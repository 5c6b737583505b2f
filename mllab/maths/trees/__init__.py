"""What the tree lessons share: nodes, prediction and growth."""
