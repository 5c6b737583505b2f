"""How the tree lessons draw and describe their trees."""
