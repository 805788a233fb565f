"""Methods that assign a weight to each cause."""
