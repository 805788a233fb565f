"""Names for RAM cells, and what experiments say about them."""

import re
from dataclasses import dataclass, fields, replace
from typing import Literal, get_args

from core.study.display import BarChart, ResultView, ShownResult
from core.support.errors import WorkbenchError
from core.vcs.console.objects import OBJECT_NAMES, OBJECT_TITLES
from core.vcs.rom.rom import RomSource, load_rom
from core.vcs.study.causes import GameCause
from core.vcs.study.names import cell_at, cell_in
from resources.labels import known_names, published_names

Role = Literal["position", "velocity", "colour", "score", "counter"]
Axis = Literal["x", "y"]
AXES: tuple[Axis, Axis] = ("x", "y")
Verdict = Literal["verified", "wrong", "unconfirmed", "no claim"]

# The first role with a word in a name is the one that it claims: "score_colour" is a colour.
_ROLE_WORDS: dict[Role, set[str]] = {
    "velocity": {"velocity", "speed", "vx", "vy", "dx", "dy"},
    "colour": {"colour", "colours", "color", "colors", "rgb"},
    "position": {"x", "y", "xy", "xpos", "ypos", "pos", "position", "positions"},
    "score": {"score"},
    "counter": {"counter", "count", "timer", "clock", "lives"},
}


@dataclass(frozen=True)
class Label:
    """A name for a RAM cell. Its words are a claim that can be tested: "ball_x" says an x position.

    Args:
        cell: A RAM index, 0 to 127, an address as text ("$B1"), or a name that it has in `game`.
        name: Any text that is not blank. `role`, `axis` and `object` are read from it.
        source: Who says so, such as "AtariARI".
        note: Free text.
        game: Whatever `load_rom` takes. It is needed only to look a name up, and is not kept.

    Example:
        label = wb.Label(58, "BL_x_velocity")
        label.role, label.axis, label.object  # "velocity", "x", "BL"
    """

    cell: int
    name: str
    source: str = ""
    note: str = ""

    def __init__(
        self, cell: int | str, name: str, source: str = "", note: str = "", *, game: RomSource | None = None
    ) -> None:
        index = cell_at(cell) if game is None else cell_in(load_rom(game), cell)
        self.__dict__.update(cell=index, name=name, source=source, note=note)
        if not isinstance(self.name, str) or not self.name.strip():
            raise WorkbenchError(f"The label of {GameCause.ram(self.cell)} needs a name, not {self.name!r}.")
        if not isinstance(self.source, str) or not isinstance(self.note, str):
            raise WorkbenchError(f"The source and the note of the label {self.name!r} must be text.")

    @property
    def role(self) -> Role | None:
        """What the name claims: "position", "velocity", "colour", "score", "counter", or None."""
        return next((role for role, words in _ROLE_WORDS.items() if words & self._words), None)

    @property
    def axis(self) -> Axis | None:
        """The axis in the name, "x" or "y"; None if it has neither or both."""
        x, y = (bool({axis, f"{axis}pos", f"v{axis}", f"d{axis}"} & self._words) for axis in "xy")
        return None if x == y else "x" if x else "y"

    @property
    def object(self) -> str | None:
        """The TIA object that the name starts with, in capitals, as "P0_x" does."""
        return next((name for name in OBJECT_NAMES if re.match(rf"{name}[_ .]", self.name)), None)

    @property
    def _words(self) -> set[str]:
        return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", self.name)}

    def __str__(self) -> str:
        return f"{GameCause.ram(self.cell)} {self.name}"


@dataclass(frozen=True)
class LabelCheck(ShownResult):
    """What holding a labelled cell at other values did, and whether that fits its name.

    Attributes:
        label: The one that was checked.
        verdict: "verified", "wrong", "unconfirmed", or "no claim" if the name says nothing testable.
        finding: What was seen, in words.
        role: As measured, like all that follows; None if no role was seen.
        object: The TIA object that it moved or coloured most often, such as "BL".
        axis: "x" or "y".
        slope: Pixels for each unit of the cell; None unless the object moves in proportion.
        offset: The object's left or top edge is at `slope * value + offset`; None if that differs
            between moments.

    Example:
        (check,) = wb.check_labels("pong", [wb.Label(49, "ball_x")])
        left_edge = check.slope * console.ram[49] + check.offset
    """

    label: Label
    verdict: Verdict
    finding: str
    role: Role | None = None
    object: str | None = None
    axis: Axis | None = None
    slope: float | None = None
    offset: float | None = None

    def __str__(self) -> str:
        return f"{self.label}: {self.verdict}; {self.finding}"

    def _view(self) -> ResultView:
        return replace(
            LabelChecks([self])._view(), title=str(self.label), gist=f"{self.verdict}; {self.finding}"
        )


class LabelChecks(ShownResult, list[LabelCheck]):
    """A list of checks, which shows itself as a table."""

    def _view(self) -> ResultView:
        table = {name: [getattr(each.label, name) for each in self] for name in ("cell", "name", "source")}
        table |= {it.name: [getattr(each, it.name) for each in self] for it in fields(LabelCheck)[1:]}
        counts = {verdict: table["verdict"].count(verdict) for verdict in get_args(Verdict)}
        gist = ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if count)
        title = f"{len(self)} label{'s' * (len(self) != 1)}"
        return ResultView(title, gist, table, BarChart(list(counts), list(counts.values()), "labels"))


def published_labels(game: RomSource) -> list[Label]:
    """AtariARI's and OCAtari's names for the cells of a game, or of a ROM run like it. Most have none.

    Args:
        game: Whatever `load_rom` takes.

    Example:
        names = {label.cell: label.name for label in wb.published_labels("pong")}
    """
    return [Label(*named) for named in published_names(load_rom(game).game_md5)]


def known_labels(game: RomSource) -> list[Label]:
    """The name that is shown for each of a game's cells, unless the user or a symbol gives another.

    A published name that says nothing, such as "offset", gives way to a role that the workbench measured.

    Args:
        game: Whatever `load_rom` takes.

    Returns:
        One `Label` for each named cell, in order. `source` says where the name came from, and a measured
        role has its evidence in `note`.

    Example:
        label = wb.known_labels("seaquest")[0]
        assert (label.cell, label.name, label.source) == (1, "frame_counter", "measured by the workbench")
    """
    return [Label(*known) for known in known_names(load_rom(game).game_md5).values()]


def object_title(name: str) -> str:
    return OBJECT_TITLES[OBJECT_NAMES.index(name)]
