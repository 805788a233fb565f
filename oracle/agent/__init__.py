"""The truths about an agent. Start with `edits`, which finds changes of RAM that touch one object alone."""
