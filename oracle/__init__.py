"""The truth: exact effects, true graphs, and scores against them."""
