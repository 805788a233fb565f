"""Explanations that know nothing, and so mark the floor of every score."""
