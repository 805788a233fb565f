"""Bare digits are decimal, and a field that shows hex writes the `$` itself."""

import pytest
from PySide6.QtWidgets import QApplication

from widgets.common.numbers import RULE, signed


@pytest.mark.parametrize(
    ("typed", "shown", "value"),
    [("10", "$10", 16), ("$10", "$10", 16), ("0x10", "$10", 16), ("#10", "#10", 10), ("%10", "%10", 2)],
)
def test_a_register_and_a_cell_read_as_they_are_meant(user, typed, shown, value):
    register = user.show("cpu").form.fields["A"]
    for click in (lambda: user.click(register), lambda: user.click_cell(64)):
        click()
        for key in typed:
            user.qtbot.keyClicks(QApplication.focusWidget(), key)
        field = QApplication.focusWidget()
        assert field.text() == shown
        assert RULE in field.toolTip()
        user.qtbot.keyClicks(field, "\r")
    assert (user.debugger.chips().cpu["A"], user.debugger.ram[64]) == (value, value)


def test_an_address_of_bare_digits_is_decimal_in_the_window_alone(user):
    panel = user.show("disassembly")
    user.enter(panel.place, "4608")
    assert panel.code.selected.address == 0x1200
    assert user.debugger.breakpoints.code_address("1200") == 0x1200


def test_bytes_get_their_signs(user):
    assert signed("EA 10,#10 ?? $7", 16) == "$EA $10,#10 ?? $7"
    user.trigger("find_in_rom")
    panel = user.panels["references"]
    user.enter(panel.query, "A9 ?? 85")
    assert panel.query.text() == "$A9 ?? $85"
    assert len(panel.table.rows) == len(user.debugger.annotations.find("A9 ?? 85")) > 0
    user.enter(panel.query, "dec *")
    assert panel.query.text() == "dec *"
