"""Methods beside the truth, with no Qt: what the window and the `explain` figure both work out and say.

Start at `asking`, which makes a task. `answering` runs and scores the methods, `shares` sets each against
the truth, and `verdicts` says in words where it went wrong. Under a claim, `posing` and `fairness` mark each
on its own truth, and `claim_verdicts` speaks. `exhibits` lays either out, and `trying` sets a cause by hand.
"""
