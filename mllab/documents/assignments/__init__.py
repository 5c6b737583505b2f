"""A student's file and the lecturer's key. docs/files.md has their formats."""
