"""The methods of mechanistic interpretability. Frames play the part of layers."""
