"""The machine and the ways to question it."""
