"""Qt views. Each shows the data that it is given and emits what the user asked for.

`common` has the theme and the parts that all are built from: start at `common.parts`. The other folders
match those of `workbench.app`, which wires the views up: `shell`, and one for each group of panels.
"""
