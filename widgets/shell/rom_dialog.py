"""The dialog of a ROM's settings, and the choice of a variation, which the game picker shares."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QSpinBox, QWidget

from core.support.errors import WorkbenchError
from core.vcs.rom.settings import RANGES, RULES, TV_FORMATS, RomSettings
from resources.games import CONTROLLERS, Game, game_called, game_ids
from widgets.common.numbers import tell_rule
from widgets.common.parts import STRETCH, button, fill, label, row, text_field

_DIFFICULTIES = ("Both B", "Left A", "Right A", "Both A")
_EXAMPLES = {"score": "100 * bcd([$85]) + bcd([$86])", "lives": "[$87] & 7", "game_over": "[$87] == 0"}


class _Choice(QComboBox):
    """Its first entry chooses nothing, and says what holds then."""

    def __init__(self, name: str) -> None:
        super().__init__(maxVisibleItems=16)
        self.setAccessibleName(name)
        self.setStyleSheet("combobox-popup: 0")  # Otherwise a long list fills the screen.

    def offer(self, unchosen: str, titles: Mapping[Any, str], chosen: Any = None) -> None:
        self.clear()
        for value, title in {None: unchosen, **titles}.items():
            self.addItem(title, value)
        self.setCurrentIndex(0 if chosen is None else max(self.findData(chosen), 0))


class VariationChoice(QWidget):
    """A mode and a difficulty, of those that a game has."""

    def __init__(self) -> None:
        super().__init__()
        self.mode, self.difficulty = _Choice("Mode"), _Choice("Difficulty")
        self.mode.setToolTip("The variation of the game, by ale-py's number. New games keep it.")
        self.difficulty.setToolTip("Where the two difficulty switches stand")
        for each in (self.mode, self.difficulty):
            each.setMinimumContentsLength(15)
        self.setLayout(row(self.mode, self.difficulty))

    def offer(self, game: Game, mode: int | None = None, difficulty: int | None = None) -> None:
        self.mode.offer("Usual mode", {each: f"Mode {each}" for each in game.modes}, mode)
        titles = {each: f"Difficulty {each}: {_DIFFICULTIES[each]}" for each in game.difficulties}
        self.difficulty.offer("Usual difficulty", titles, difficulty)
        self.mode.setEnabled(len(game.modes) > 1 or self.mode.currentIndex() > 0)
        self.difficulty.setEnabled(game.difficulties != (0,) or self.difficulty.currentIndex() > 0)

    @property
    def keywords(self) -> dict[str, int | None]:
        return {"mode": self.mode.currentData(), "difficulty": self.difficulty.currentData()}


class RomFacts(NamedTuple):
    """What the dialog starts from."""

    words: str
    settings: RomSettings
    schemes: Sequence[str]
    game: Game = Game()
    """The one that its hash tells."""
    found: Mapping[str, str] = {}
    """The "scheme" and the "tv_format" in words, where they were found and not chosen."""
    try_rule: Callable[[str, str], str] = lambda _rule, _text: ""
    """What an expression gives now, in words. It raises `WorkbenchError` for a wrong one."""


class RomDialog(QDialog):
    """It leaves the window usable, since the ROM may be running well as it is."""

    chosen = Signal(RomSettings, bool)
    """The settings, and whether to remember them."""

    def __init__(self, facts: RomFacts, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings for this ROM")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self._facts, self._game, settings = facts, facts.game, facts.settings
        self.message, self.problem = label(facts.words, wrap=True), label(role="error", wrap=True)
        self.like, self.scheme, self.tv_format = map(_Choice, ("A version of", "Bank switching", "TV format"))
        self.variation, self.ports = VariationChoice(), (_Choice("Left port"), _Choice("Right port"))
        self.first_line, self.rows = _number("first_line", "from scanline "), _number("height", "", " rows")
        self.rules = {rule: text_field(f"Such as {_EXAMPLES[rule]}") for rule in RULES}
        tell_rule(*self.rules.values())
        self.values = {rule: label(role="muted") for rule in RULES}
        self.remember = QCheckBox("Remember for this ROM")
        self.remember.setChecked(True)
        self.remember.setToolTip("All but the variation. Scripts and commands take them only on request.")
        self.start = button("Start", "Start the ROM afresh with these", self._choose)
        self.start.setDefault(True)
        buttons = row(self.remember, STRETCH, button("Cancel", "", self.reject), self.start)
        fill(self, self.message, self._form(), self.problem, STRETCH, buttons)
        self.setMinimumWidth(520)

        titles = sorted((game_called(id).title, id) for id in game_ids())
        own = f"{facts.game.title} (by its hash)" if facts.game.id else "No known game"
        self.like.offer(own, {id: title for title, id in titles}, settings.like)
        self.scheme.offer(
            facts.found.get("scheme", "As its code tells"), _same(facts.schemes), settings.scheme
        )
        self._show_game(settings)
        for rule, field in self.rules.items():
            field.setText(getattr(settings, rule) or "")
            field.textChanged.connect(self._try_rules)
        self.like.currentIndexChanged.connect(lambda: self._show_game(self.settings))
        self.tv_format.activated.connect(lambda: self._show_game(self.settings))
        self._try_rules()

    @property
    def settings(self) -> RomSettings:
        """As the fields have them. What is left as the game has it is no choice."""
        game, (left, right) = self._game, (port.currentData() for port in self.ports)
        first_line, height = self.first_line.value(), self.rows.value()
        return RomSettings().changed(
            {name: getattr(self, name).currentData() for name in ("like", "scheme", "tv_format")}
            | {"controller": (left or game.controllers[0], right) if right else left}
            | {"first_line": None if first_line == game.first_line else first_line}
            | {"height": None if height == self._usual_height else height}
            | {rule: field.text().strip() or None for rule, field in self.rules.items()}
            | self.variation.keywords
        )

    def _form(self) -> QFormLayout:
        form = QFormLayout()
        form.addRow("A version of", self.like)
        form.addRow("Variation", self.variation)
        form.addRow("Bank switching", self.scheme)
        form.addRow("TV format", self.tv_format)
        form.addRow("Left and right port", row(*self.ports))
        form.addRow("Picture", row(self.rows, self.first_line))
        for rule, field in self.rules.items():
            self.values[rule].setMinimumWidth(64)
            field.setAccessibleName(title := rule.replace("_", " ").capitalize())
            field.setToolTip("An expression over RAM, written as a breakpoint's condition is")
            form.addRow(title, row(field, self.values[rule]))
        return form

    def _show_game(self, chosen: RomSettings) -> None:
        """Whatever is not chosen follows the game that the ROM is a version of."""
        self._game = game = game_called(chosen.like) if chosen.like else self._facts.game
        self.variation.offer(game, chosen.mode, chosen.difficulty)
        tv_format = game.tv_format or self._facts.found.get("tv_format", "As its frames tell")
        self.tv_format.offer(tv_format, _same(TV_FORMATS), chosen.tv_format)
        ports = chosen.controller if isinstance(chosen.controller, tuple) else (chosen.controller, None)
        source = "the game's" if game.id else "a guess"
        for port, usual, own in zip(self.ports, game.controllers, ports, strict=True):
            port.offer(f"{usual.capitalize()} ({source})", {it: it.capitalize() for it in CONTROLLERS}, own)
        is_pal = (chosen.tv_format or tv_format).startswith("PAL")
        self._usual_height = game.pal_height if is_pal and game.height == Game().height else game.height
        self.first_line.setValue(game.first_line if chosen.first_line is None else chosen.first_line)
        self.rows.setValue(chosen.height or self._usual_height)

    def _try_rules(self) -> None:
        problems = []
        for rule, field in self.rules.items():
            try:
                self.values[rule].setText(
                    self._facts.try_rule(rule, text) if (text := field.text().strip()) else ""
                )
            except WorkbenchError as error:
                self.values[rule].clear()
                problems.append(str(error))
        self.problem.setText(problems[0] if problems else "")
        self.start.setEnabled(not problems)

    def _choose(self) -> None:
        settings, remember = self.settings, self.remember.isChecked()
        self.accept()
        self.chosen.emit(settings, remember)


def _number(setting: str, prefix: str, suffix: str = "") -> QSpinBox:
    low, high = RANGES[setting]
    made = QSpinBox(minimum=low, maximum=high, prefix=prefix, suffix=suffix)
    made.setAccessibleName(setting.replace("_", " ").capitalize())
    return made


def _same(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}
