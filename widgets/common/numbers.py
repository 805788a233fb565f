"""The one rule for numbers that are typed: bare digits are decimal, and any other base has its sign.

A field that shows hex or bits writes the sign itself as the user types, so that it reads as it is meant.
"""

import re
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

RULE = "Bare digits are decimal: 177 is $B1 or %10110001."
SIGNS = {16: "$", 10: "", 2: "%"}
_BARE = re.compile(r"(?<![^\s,])[0-9a-f]", re.IGNORECASE)


def tell_rule(*fields: QLineEdit, also: str = "") -> None:
    """In the field's tooltip, and in the status bar while the pointer is over it."""
    for field in fields:
        field.setStatusTip(words := f"{RULE} {also}".strip())
        field.setToolTip(f"{field.toolTip()}\n{words}".strip())


def signed(text: str, base: int) -> str:
    """Each bare word with the sign of the base: `EA 10` is `$EA $10`."""
    text = _BARE.sub(lambda digit: SIGNS[base] + digit[0], text)
    return re.sub(r"[$%]0x|[$%](?=[$%#])", lambda old: "$" * (len(old[0]) > 1), text, flags=re.IGNORECASE)


def write_signs(field: QLineEdit, base: Callable[[], int] = lambda: 16) -> None:
    """Have a field write the sign of its base before bare digits."""

    def rewrite(text: str) -> None:
        if (meant := signed(text, base())) != text:
            after = len(text) - field.cursorPosition()
            field.setText(meant)
            field.setModified(True)
            field.setCursorPosition(max(len(meant) - after, 0))

    field.textEdited.connect(rewrite)
    tell_rule(field, also="Over hex, the $ is written for you; #177 stays decimal.")


def read_place(text: str) -> int | str:
    """An address or a name as the window means it. The Python calls take bare digits in a text for hex."""
    return int(text) if re.fullmatch(r"\s*[0-9]{1,9}\s*", text) else text
