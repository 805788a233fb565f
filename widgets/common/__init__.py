"""What all views are built from.

Start at `parts` for layouts and controls, `theme` for colours and fonts, and `screen_view` for a picture.
"""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide hooks every later import, for its `__feature__` switches, which we do not use. The hook reads each
# module's source, which is slow, and asks it for attributes, which can break pydantic's import half way.
builtins.__import__ = vars(builtins)["__orig_import__"]
