"""Why an event happened, as plain data that needs no ROM, and in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from core.study.display import HeatMap, RankedResult, ResultView, Table
from core.support.errors import WorkbenchError
from core.vcs.console.controls import are_words
from core.vcs.events.deciding import NUDGES, nudges_for
from core.vcs.events.escapes import GRID, LONGEST_TAP
from core.vcs.events.happenings import GameEvent
from core.vcs.events.stretch import FOLLOWED
from core.vcs.hardware.machine import RAM_SIZE, WIDTH
from core.vcs.study.causes import GameCause
from resources.palettes import palette

MOST_ROWS = 12
_PARTED, _MOST_NAMED = 32, 4
MEASURE = "share of other values that avoid it (+), or that undo the escape (−)"


@dataclass(frozen=True, eq=False)
class Escape:
    """The nearest play without an event: it leaves the real one last, and soon returns to its inputs.

    Attributes:
        frame: The last at which another input avoids the event.
        input: Which, such as "LEFT".
        frames: For how long it is held.
        others: The other inputs that avoid it from the same frame.
        actions: The input of each frame from `frame` to the end of the check.
        next_event: The frame of its next event of that kind, if one comes within 300 frames of the check.
    """

    frame: int
    input: str
    frames: int
    others: tuple[str, ...]
    actions: np.ndarray
    next_event: int | None

    def __post_init__(self) -> None:
        played = self.actions.ndim == 1 and self.actions.dtype.kind in "iu" and are_words(self.actions)
        if not (played and self.frame >= 0 and 0 < self.frames <= len(self.actions)):
            raise WorkbenchError("An escape has no frame, or no input for each of its frames.")

    def __repr__(self) -> str:
        return f"<Escape: {self}>"

    def __str__(self) -> str:
        return f"{self.input} for {_frames(self.frames)} from frame {self.frame:,}"


@dataclass(frozen=True, eq=False)
class EventReport(RankedResult):
    """Why an event happened, from `Debugger.explain_event`. `print` gives it in words.

    Attributes:
        event: The `GameEvent`.
        escape: The nearest play without it, with its `frame` and `input`; None if none was found.
        history: A digest of the inputs and edits that led to it.
        player: Whose inputs were changed, from 1.
        inputs: The names of those that were tried.
        tried: The frames from which they were, in order.
        since: The first frame at which another event of its kind was taken for this one.
        ahead: For how many frames after the event a play had to go without another.
        put_off: The most frames by which a try that failed, from the last chance on, delayed it.
        frames: Those at which the cells were set.
        avoiding: The share of each cell's other values that avoid the event, (128, frames).
        undoing: The share that bring it back when they are set in the escape, (128, frames).
        input_shares: The share of the other inputs that avoid it, (frames,); NaN where none was tried.
        names: Of the 128 cells.
        screens: Palette indices of the real play and of any escape, (plays, stills, height, 160).
        tv_format: "NTSC" or "PAL".

    Example:
        debugger.run(300)
        report = debugger.explain_event("conceded")
        print(report, report.top(3))
    """

    event: GameEvent
    escape: Escape | None
    history: str
    player: int
    inputs: tuple[str, ...]
    tried: tuple[int, ...]
    since: int
    ahead: int
    put_off: int
    frames: tuple[int, ...]
    avoiding: np.ndarray
    undoing: np.ndarray
    input_shares: np.ndarray
    names: tuple[str, ...]
    screens: np.ndarray
    tv_format: str

    def __post_init__(self) -> None:
        columns, screens, escape = len(self.frames), self.screens, self.escape
        shares = self.avoiding, self.undoing, self.input_shares
        fits = (
            [each.shape for each in shares] == [(RAM_SIZE, columns), (RAM_SIZE, columns), (columns,)]
            and all(each.dtype.kind == "f" and not ((each < 0) | (each > 1)).any() for each in shares)
            and np.isfinite(shares[:2]).all()
            and screens.shape[:2] + screens.shape[3:] == (1 + bool(escape), len(self.stills), WIDTH)
            and screens.dtype == np.uint8
            and all((columns, screens.size, self.tried, len(self.names) == RAM_SIZE))
            and self.tv_format in ("NTSC", "PAL")
            and (escape is None or escape.frame in self.frames)
            and max(*self.frames, *self.tried) < self.event.frame
            and (escape is None or escape.frame + len(escape.actions) == self.event.frame + self.ahead)
        )
        if not fits:
            raise WorkbenchError("The parts of an event's report do not fit one another.")

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # It never changes, and a copy would not compare equal.

    def __str__(self) -> str:
        return "\n".join((self.title, self.verdict, *self.details, self.extent))

    @property
    def cells(self) -> NDArray[np.float64]:
        """How much each cell decides: the larger of `avoiding` and `undoing`, (128, frames)."""
        return np.maximum(self.avoiding, self.undoing)

    @property
    def stills(self) -> tuple[int, ...]:
        """The frames of `screens`: `frames`, and the event's own."""
        return *self.frames, self.event.frame

    @property
    def telling_still(self) -> int:
        """The place among `stills` at which the plays have had time to part, before an animation ends."""
        start = self.escape.frame if self.escape else self.event.frame
        wanted = start + min((self.event.frame - start) * 2 // 3 + 1, _PARTED)
        return int(np.abs(np.array(self.stills) - wanted).argmin())

    @property
    def method(self) -> str:
        """How `cells` was measured."""
        steps = " and ".join(f"±{step}" for step in nudges_for(self.event))
        other = f" (by ±{NUDGES[0]} in the escape) or given its value in the other play" * bool(self.escape)
        return f"Each cell was moved by {steps}{other}, alone and once, before an exact re-run."

    @property
    def title(self) -> str:
        """The event and its frame."""
        return f"Frame {self.event.frame:,}: {self.event}"

    @property
    def verdict(self) -> str:
        """The last chance, or that none was found, in a sentence."""
        whose = f"player {self.player}'s " * (self.player > 1)
        if not (escape := self.escape):
            return f"No {whose}input that was tried avoids it, from frame {self.tried[0]:,} on."
        when = f"frame {escape.frame:,}, {_frames(self.event.frame - escape.frame)} earlier"
        return f"The last chance was at {when}: {whose}{escape.input} for {_frames(escape.frames)} avoids it."

    @property
    def details(self) -> list[str]:
        """Sentences on the other inputs, and on how long the escape lasts."""
        escape, said = self.escape, []
        if escape and escape.others:
            count = len(escape.others)
            others = ", ".join(escape.others) if count <= _MOST_NAMED else f"{count} other inputs"
            said.append(f"So {'does' if count == 1 else 'do'} {others}.")
        if escape and escape.next_event:
            later = _frames(escape.next_event - self.event.frame)
            said.append(f"With the recorded inputs after that, the same happens {later} later.")
        elif escape:
            end = self.event.frame + self.ahead + FOLLOWED
            said.append(f"With the recorded inputs after that, no {self.event.noun} up to frame {end:,}.")
        if self.put_off:
            which = "Other inputs from then on" if escape else "They"
            said.append(f"{which} only put it off, by at most {_frames(self.put_off)}.")
        return said

    @property
    def extent(self) -> str:
        """How far the search went, and what it took for avoided."""
        backs = [self.event.frame - frame for frame in reversed(self.tried)]
        every = sum(back == place for place, back in enumerate(backs, 1))
        more = f", and {len(backs) - every} more up to {backs[-1]:,} back" * (every < len(backs))
        start = f"from frame {self.since:,} " * (self.since > self.tried[0] + 1)
        return (
            f"Tried {len(self.inputs)} inputs from each of the last {_frames(every)}{more}: each held to the "
            f"end, or let go within {LONGEST_TAP} frames, at points {GRID} apart, and no mixtures. "
            f"Avoided means that no {self.event.noun} {start}up to frame {self.event.frame + self.ahead:,}, "
            f"{_frames(self.ahead)} on."
        )

    @property
    def landmarks(self) -> dict[int, str]:
        """Words for the last chance and the event, by their places among `stills`."""
        chance = {self.frames.index(self.escape.frame): "last chance"} if self.escape else {}
        return chance | {len(self.frames): "the event"}

    @property
    def deciders(self) -> list[int]:
        """The RAM indices of the cells that decide most. Those that decide earlier come first."""
        strongest, places = self._ranked()[:MOST_ROWS], range(len(self.frames))
        return sorted(strongest, key=lambda cell: np.average(places, weights=self.cells[cell]))

    @property
    def table(self) -> Table:
        """The columns of `to_frame`, with a row for the input and for each cell at each of `frames`."""
        causes = ["input", *range(RAM_SIZE)]
        return {
            "cause": [cause for cause in causes for _ in self.frames],
            "name": [name for name in ("input", *self._plain_names()) for _ in self.frames],
            "frame": list(self.frames) * len(causes),
            "avoids": np.vstack([self.input_shares, self.avoiding]).ravel().tolist(),
            "undoes": np.vstack([np.nan * self.input_shares, self.undoing]).ravel().tolist(),
        }

    def pictures(self, still: int) -> NDArray[np.uint8]:
        """The plays at one of `stills`, by its place, in colour: (plays, height, 160, 3)."""
        return palette(self.tv_format)[self.screens[:, still]]

    def chart(self, names: Mapping[int, str] | None = None) -> HeatMap:
        """What `plot` draws: the input and the `deciders` by frame, under any newer names of cells."""
        strongest = self.deciders
        rows = ["input", *(self._name(cell, names) for cell in strongest)]
        signed = np.where(self.undoing > self.avoiding, -self.undoing, self.avoiding)
        values = np.vstack([self.input_shares, signed[strongest]])
        return HeatMap(values, MEASURE, "frame", "", rows, [f"{frame:,}" for frame in self.frames])

    def _ranked(self) -> list[int]:
        weights = (self.avoiding + self.undoing).sum(axis=1)
        return [cell for cell in np.argsort(-weights, kind="stable").tolist() if weights[cell]]

    def _plain_names(self) -> list[str]:
        return [name or str(GameCause.ram(cell)) for cell, name in enumerate(self.names)]

    def _name(self, cell: int, names: Mapping[int, str] | None = None) -> str:
        name = (names or {}).get(cell) or self.names[cell]
        return f"{name} ({cell})" if name else str(GameCause.ram(cell))

    def _view(self) -> ResultView:
        cells, names = self._ranked(), self._plain_names()
        ranking = {
            "cause": cells,
            "name": [names[cell] for cell in cells],
            "avoids": self.avoiding[cells].mean(axis=1),
            "undoes": self.undoing[cells].mean(axis=1),
            "until": [self.frames[np.flatnonzero(self.cells[cell])[-1]] for cell in cells],
        }
        gist = f"avoided by {self.escape}" if self.escape else "no escape found"
        notes = self.verdict, *self.details, self.extent, self.method
        return ResultView(self.title, gist, self.table, self.chart(), ranking, notes=notes)


def _frames(count: int) -> str:
    return "1 frame" if count == 1 else f"{count:,} frames"
