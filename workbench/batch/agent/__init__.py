"""Scoring methods on an agent. Start with `scoring`, which runs it.

`sources` sets the leaderboard's tasks. `survey` measures the truths at other moments, to fit the control and
to compare them, and `analyses` makes the report's appendix.
"""
