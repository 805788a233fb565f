"""The battery on a chip. Start with `battery`, which runs it.

`sources` sets the leaderboard's tasks. `analyses` and `lesion_counts` repeat Jonas and Kording's, and
`agreement` compares the ranking with that on games.
"""
