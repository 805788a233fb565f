"""The Chip workspace. Start with `bench`, which holds what its panels share."""
