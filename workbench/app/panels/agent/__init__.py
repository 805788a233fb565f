"""The Agent workspace. `saliency.py` is its panel, and `looks.py` the work that is done off the UI thread."""
