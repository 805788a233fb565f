"""The keyboard and the mouse as a game's controllers."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QWidget

from core.vcs.console.actions import Action
from core.vcs.console.console import Console
from core.vcs.console.controls import Controls, input_word
from core.vcs.console.ports import held_controllers, knob_of
from core.vcs.hardware.controllers import LAST_KNOB
from core.vcs.hardware.machine import WIDTH
from resources.games import Controller, Game
from widgets.common.key_map import BUTTON_NAMES, Binding, KeyMap, key_name
from widgets.common.screen_view import ScreenView

KNOB_RATES = (1, 1, 1, 1, 2, 2, 2, 2, 3)
"""How far a held key turns a paddle in each frame, and from then on. An action turns it by nearly 8."""
FRAMES_PER_WHEEL_STEP = 4
"""A wheel has 16 steps, so it goes round in about a second."""
_MOUSE = -1  # Among the keys that are down: its button.
_ARROWS = ["Up", "Down", "Left", "Right"]


class GameControls(QObject):
    """Listens to the widgets that show a game, and tells what the players' hands amount to."""

    def __init__(self, parent: QObject, keys: KeyMap) -> None:
        super().__init__(parent)
        self.keys, self.game = keys, Game()
        self.mouse_plays = False
        """Whether the mouse is the first player's paddle, if the game has one."""
        self._down: dict[int, Binding] = {}
        self._tapped: dict[int, Binding] = {}  # Pressed since the last frame, and perhaps already let go.
        self._running = False
        self._frames_held: dict[Binding, int] = {}
        self._pointed_at: int | None = None
        self._screen: ScreenView | None = None

    def listen_to(self, widget: QWidget) -> None:
        """Its keys play while it has the keyboard."""
        widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        widget.installEventFilter(self)

    def follow_mouse(self, screen: ScreenView) -> None:
        self._screen = screen
        self.listen_to(screen)

    def plug_in(self, game: Game) -> None:
        self.game = game
        self._release()

    def set_running(self, running: bool) -> None:
        """While the game runs, a press that is over before the next frame still counts for that frame."""
        self._running, self._tapped = running, {}

    def _release(self) -> None:
        self._down, self._tapped, self._frames_held, self._pointed_at = {}, {}, {}, None

    def input(self, console: Console, live: bool) -> int | None:
        """That of the next frame, or None if nobody is playing. A mouse that only moves counts if `live`."""
        down, kinds = [*(self._tapped | self._down).values()], held_controllers(self.game)
        pointed_at = self._pointed_at if live or down else None
        if not down and pointed_at is None:
            return None
        actions, knobs = list[int](), list[int | None]()
        for player, kind in enumerate(kinds):
            names = {it.name for it in down if it[:2] == ("player", player)}
            axes = (names & axis for axis in ({"up", "down"}, {"left", "right"}))
            vertical, turn = (axis.pop() if len(axis) == 1 else "" for axis in axes)
            held = self._frames_held.get(Binding("player", player, turn), 0)
            knob = pointed_at if player == 0 else None
            if kind == "paddle" and turn:
                step = KNOB_RATES[min(held, len(KNOB_RATES) - 1)] * (1 if turn == "right" else -1)
                knob = _on_scale(knob_of(self.game, console.save().chips, player) + step)
            if kind == "paddle" or (kind == "driving" and held % FRAMES_PER_WHEEL_STEP):
                turn = ""
            actions.append(Action[f"{vertical}{turn}{'fire' * ('fire' in names)}".upper() or "NOOP"])
            knobs.append(knob)
        typed = {it.number: it.name for it in down if it.holder == "keypad"}
        pads = [port for port, kind in enumerate(self.game.controllers) if kind == "keypad"]
        keys = [typed.get(pads.index(port)) if port in pads else None for port in range(2)]
        return input_word(Controls(*actions, knobs=knobs, keys=keys))

    def frame_played(self) -> None:
        self._frames_held = {it: self._frames_held.get(it, 0) + 1 for it in self._down.values()}
        self._tapped, self._pointed_at = {}, None

    def describe(self) -> str:
        """The keys of the first two players, in a few words."""
        kinds, words = held_controllers(self.game), list[str]()
        for player, kind in enumerate(kinds[:2]):
            keypad = kinds[:player].count("keypad")
            if kind == "keypad":
                first, last = (key_name(self.keys[Binding("keypad", keypad, name)]) for name in "19")
                words.append(f"keypad {first} to {last}")
            else:
                names = [key_name(self.keys[Binding("player", player, name)]) for name in _buttons(kind)]
                named = ["arrows", names[-1]] if names[:-1] in (_ARROWS, _ARROWS[2:]) else names
                words.append(" ".join(filter(None, named[:-1])) + f", {named[-1]}" * bool(named[-1]))
        return f"play: {'mouse or ' * self._has_mouse}{words[0]} · player 2: {words[1]}"

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.FocusOut:  # The release would go elsewhere, and the stick would stay pushed.
            self._release()
        elif isinstance(event, QKeyEvent) and kind != QEvent.Type.ShortcutOverride:
            return self._on_key(event)
        elif isinstance(event, QMouseEvent) and self._screen and watched is self._screen:
            return self._on_mouse(event, self._screen)
        return False

    @property
    def _has_mouse(self) -> bool:
        return self.mouse_plays and held_controllers(self.game)[0] == "paddle"

    def _on_key(self, event: QKeyEvent) -> bool:
        place = (
            event.nativeScanCode() or event.key()
        )  # Shift may give the release another key than the press.
        if event.type() == QEvent.Type.KeyRelease:
            return place in self._down if event.isAutoRepeat() else self._let_go(place)
        binding = next((it for it, key in self.keys.items() if key == event.key() and self._heeds(it)), None)
        if binding and not event.isAutoRepeat():
            self._press(place, binding)
        return binding is not None

    def _on_mouse(self, event: QMouseEvent, screen: ScreenView) -> bool:
        left_button = event.button() == Qt.MouseButton.LeftButton
        if event.type() == QEvent.Type.MouseButtonRelease:
            return left_button and self._let_go(_MOUSE)
        if not self._has_mouse or screen.image is None or event.buttons() & ~Qt.MouseButton.LeftButton:
            return False
        left, right = (screen.to_widget(x, 0).x() for x in (0, WIDTH))
        self._pointed_at = _on_scale(1 + (LAST_KNOB - 1) * (event.position().x() - left) / (right - left))
        if left_button:
            self._press(_MOUSE, Binding("player", 0, "fire"))
        return True

    def _press(self, place: int, binding: Binding) -> None:
        self._down[place] = binding
        if self._running:
            self._tapped[place] = binding

    def _let_go(self, place: int) -> bool:
        binding = self._down.pop(place, None)
        if binding:
            self._frames_held.pop(binding, None)
        return binding is not None

    def _heeds(self, binding: Binding) -> bool:
        kinds = held_controllers(self.game)
        if binding.holder == "keypad":
            return binding.number < kinds.count("keypad")
        return binding.number < len(kinds) and binding.name in _buttons(kinds[binding.number])


def _buttons(kind: Controller) -> tuple[str, ...]:
    return {"joystick": BUTTON_NAMES, "keypad": ()}.get(kind, BUTTON_NAMES[2:])


def _on_scale(knob: float) -> int:
    return min(max(round(knob), 1), LAST_KNOB)
