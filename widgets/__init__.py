"""Qt views. Each shows the data that it is given and emits what the user asked for.

`common` has the theme and the parts that all are built from: start at `common.parts`. The other folders
match those of `workbench.app`, which wires the views up: `shell`, and one for each group of panels.
"""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide hooks every later import, for its `__feature__` switches, which we do not use. The hook reads each
# module's source, which is slow, and asks it for attributes, which can break pydantic's import half way.
builtins.__import__ = vars(builtins)["__orig_import__"]
