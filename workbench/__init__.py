"""VCS Workbench: explanations of Atari 2600 games, beside the exact causal truth."""
