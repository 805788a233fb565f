"""Following a ROM from one build to the next, for `Debugger.reload`.

`rebuild` reads the new build and finds its first difference. `moves` tells where each cell and instruction
has gone, and `carrying` takes the user's work along.
"""
