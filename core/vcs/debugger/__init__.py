"""Stepping, breaking and inspecting, with no Qt, on top of `core.vcs.timeline`.

Start with `debugger.Debugger`, and `stepping` for its steps. Nothing here hooks into the CPU: `frame_trace`
records a whole frame's instructions, and steps, breakpoints and write logs are searches in that record.
So are `hits`, the `stack` and `timing`. `source` ties instructions to the author's lines.
`names` says what things are called, from the user and from the assembler's `symbols`.
"""
