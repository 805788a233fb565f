from operator import attrgetter

import pytest
from PySide6.QtWidgets import QComboBox, QSlider, QSpinBox

from workbench.app.shell.view_settings import KEPT


def controls(user):
    return [user.window.player.speed] + [
        attrgetter(name)(user.panels[id]) for id, names in KEPT.items() for name in names.split()
    ]


def value_of(control):
    if isinstance(control, QComboBox):
        return control.currentIndex()
    return control.value() if isinstance(control, QSpinBox | QSlider) else control.isChecked()


def test_every_kept_control_is_as_it_was_left(new_user):
    first = controls(new_user())
    at_first = list(map(value_of, first))
    for control, value in zip(first, at_first, strict=True):
        if isinstance(control, QComboBox):
            control.setCurrentIndex((value + 1) % control.count())
        elif isinstance(control, QSpinBox | QSlider):
            control.setValue(value + 1)
        else:
            control.toggle()
    later = new_user()
    left = list(map(value_of, controls(later)))
    assert left == list(map(value_of, first))
    assert all(old != new for old, new in zip(at_first, left, strict=True))
    assert later.grid.base == 10


@pytest.mark.parametrize("damage", ["", "9" * 30, ["a", "b"]])
def test_a_damaged_setting_is_ignored(new_user, damage):
    user = new_user()
    at_first = list(map(value_of, controls(user)))
    for id, names in KEPT.items():
        for name in names.split():
            user.context.settings.setValue(f"view/{id}/{name.lstrip('_')}", damage)
    assert list(map(value_of, controls(new_user()))) == at_first


def test_a_splitter_is_where_it_was_left(new_user):
    def splitter_of(user):
        user.window.workspaces.switch_to("Score")
        panel = user.show("leaderboard")
        panel.pages.setCurrentWidget(panel.table)
        user.qtbot.wait(10)
        return panel.table

    def share(splitter):
        return splitter.sizes()[0] / sum(splitter.sizes())

    at_first = share(splitter := splitter_of(new_user()))
    splitter.moveSplitter(splitter.height() // 2, 1)
    assert share(splitter_of(new_user())) == pytest.approx(share(splitter), abs=0.02)
    assert share(splitter) < at_first - 0.05
