"""Data and its loaders."""
