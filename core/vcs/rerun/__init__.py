"""Playing the same frames again with causes set, which is how the oracle measures their effects.

A *replay* is a start state with its actions, a *re-run* is one run of it with causes set, and a *sweep* is
one re-run for each value of each cause. Start at `batch.Replay.run`. `kernel.py` is its compiled loop,
`sharing.py` and `cells.py` let re-runs that cannot be told apart share their work, in a memo that
`scratch.py` keeps, and `sweep.py` is built on them.
"""
