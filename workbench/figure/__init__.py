"""The comparison as a figure for a paper, made with no display."""
