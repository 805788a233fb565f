"""The views of the explainer."""
