"""The panels that follow causes through the game: graphs, a pixel's provenance and the twin."""
