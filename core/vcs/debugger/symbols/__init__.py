"""What an assembler leaves beside a ROM: the program's names, and the source line of each byte.

Start with `symbols.Symbols` and `source.ProgramSource`. `files`, `listing` and `source_lines` read the
formats. Where a file is silent, `roles` and `banks` work out the rest from the program's `usage`.
"""
