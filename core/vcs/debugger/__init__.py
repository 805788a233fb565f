"""Stepping, breaking and inspecting, with no Qt, on top of `core.vcs.timeline`.

Start with `debugger.Debugger`. It is built up in layers, each a subclass of the one before: `stepping`,
`editing`, `inspecting`, `patching`, `drawing` and `exporting`. Nothing here hooks into the CPU: `frame_trace`
records a whole frame's instructions, and steps, `breakpoints`, write logs, the `stack` and `timing` are
searches in that record. `names` says what things are called, from the user and from the assembler's
`symbols`. `annotation` says what a ROM's bytes are, and `rebuilding` follows a ROM from build to build.
"""
