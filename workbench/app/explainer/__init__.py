"""The explainer: asks about the game, and shows methods beside the truth."""
