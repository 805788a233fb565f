"""Which key of the keyboard works each control of a game."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QKeySequence

from core.vcs.console.controls import KEYS

BUTTON_NAMES = ("up", "down", "left", "right", "fire")


class Binding(NamedTuple):
    """A player's button, or a keypad's key. Both are counted from 0, keypads among those plugged in."""

    holder: str
    number: int
    name: str

    def __str__(self) -> str:
        return f"{self.holder} {self.number + 1}'s {self.name}"

    @property
    def setting(self) -> str:
        return f"game_keys/{self.holder}{self.number + 1}_{_SPELLED.get(self.name, self.name)}"


KeyMap = dict[Binding, int]
"""A `Qt.Key` for each binding, or `UNBOUND`."""
UNBOUND = 0

_SPELLED = {"*": "star", "#": "hash"}
_PLAYERS = ("Up,Down,Left,Right,Space", "W,S,A,D,F", ",,Z,X,C", ",,I,O,P")
_KEYPADS = ("123456789-0=", "TYUGHJVBNQER")
_NEEDED_ELSEWHERE = {
    *(Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta, Qt.Key.Key_CapsLock),
    *(Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Escape, Qt.Key.Key_unknown),
}


def key_named(name: str) -> int:
    if name == "Shift":  # Alone, it is no key sequence.
        return Qt.Key.Key_Shift.value
    sequence = QKeySequence(name)
    return UNBOUND if sequence.isEmpty() else int(sequence[0].key())  # type: ignore[index]


def key_name(key: int) -> str:
    return QKeySequence(key).toString() if key else ""


def can_bind(key: int) -> bool:
    return key not in _NEEDED_ELSEWHERE


def default_keys() -> KeyMap:
    groups: list[tuple[str, int, Sequence[str], Sequence[str]]]
    groups = [("player", number, BUTTON_NAMES, keys.split(",")) for number, keys in enumerate(_PLAYERS)]
    groups += [("keypad", number, KEYS, keys) for number, keys in enumerate(_KEYPADS)]
    return {
        Binding(holder, number, name): key_named(key)
        for holder, number, names, keys in groups
        for name, key in zip(names, keys, strict=True)
    }


def clashes(keys: KeyMap, shortcuts: Mapping[int, str]) -> dict[int, str]:
    """A sentence for each key with two uses. `shortcuts` has the window's commands that take a bare key."""
    uses: dict[int, list[str]] = {}
    for binding, key in keys.items():
        uses.setdefault(key, [f"the command “{shortcuts[key]}”"] if key in shortcuts else []).append(
            str(binding)
        )
    return {
        key: f"{key_name(key)} is {' and also '.join(named)}."
        for key, named in uses.items()
        if key != UNBOUND and len(named) > 1
    }


def load_keys(settings: QSettings) -> KeyMap:
    """A stored name that is no key gives way to the default."""
    keys = default_keys()
    for binding in keys:
        name = settings.value(binding.setting)
        if isinstance(name, str) and can_bind(key := key_named(name)) and (key or not name):
            keys[binding] = key
    return keys


def save_keys(settings: QSettings, keys: KeyMap) -> None:
    for binding, key in keys.items():
        settings.setValue(binding.setting, key_name(key))
