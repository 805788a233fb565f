"""Breakpoints and watchpoints.

Start with `breakpoints.Breakpoints`, which holds a debugger's. `record` is one as plain data, `matching`
finds where a traced frame meets it, `conditions` narrows that down, and `hits` counts and logs the result.
"""
