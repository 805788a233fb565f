"""Methods beside the truth, with no Qt: what the window and the `explain` figure both work out and say."""
