"""The processes that do slow work, and what the window says to them."""
