"""From the stretch of an event to its report."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.support.progress import Progress, part, quiet
from core.vcs.console.controls import input_array
from core.vcs.console.state import State
from core.vcs.events.deciding import avoiding_cells, undoing_cells
from core.vcs.events.escapes import EscapeSearch, Hold
from core.vcs.events.happenings import GameEvent
from core.vcs.events.report import Escape, EventReport
from core.vcs.events.stretch import FOLLOWED, Stretch
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.timeline.edits import Edit
from core.vcs.timeline.inputs import AnyInputs, joined
from core.vcs.timeline.run import Run

_STEPS = (-8, 0, 2, 4, 8, 16, 32, 64, 128)
"""From the last chance: the frames at which cells are set. The frame before the event joins them."""
_SEARCHED, _HALF_SET = 0.4, 0.7
"""Shares of the work."""


def explain_stretch(
    stretch: Stretch, names: Mapping[int, str], progress: Progress = quiet, thorough: bool = False
) -> EventReport:
    event, search = stretch.event, EscapeSearch(stretch, part(progress, 0, _SEARCHED), thorough)
    holds = search.latest()
    other = replace(stretch, actions=stretch.changed(*holds[0])) if holds else None
    escape = _follow(other, holds) if other else None
    if escape:
        frames = [
            escape.frame + step for step in _STEPS if stretch.first <= escape.frame + step < event.frame
        ]
        search.at(frames[0])
    else:  # Frames that the search has tried, so that the input has its row.
        frames = [
            min(search.tried, key=lambda at: abs(event.frame - step - at)) for step in _STEPS if step > 0
        ]
    frames = sorted({*frames, event.frame - 1})
    avoiding = avoiding_cells(stretch, other, frames, part(progress, _SEARCHED, _HALF_SET))
    undoing = undoing_cells(stretch, other, frames, part(progress, _HALF_SET, 1)) if other else 0 * avoiding
    plays = [stretch.states, other.states] if other else [stretch.states]
    late = [delay for frame, delay in search.delays.items() if not escape or frame >= escape.frame]
    return EventReport(
        event,
        escape,
        history_of(stretch.snapshot, stretch.actions, stretch.edits, event),
        stretch.player,
        tuple(stretch.inputs.values()),
        tuple(sorted(frame for frame in search.tried if not escape or frame >= escape.frame)),
        stretch.opens_at,
        stretch.ahead,
        max(late, default=0),
        tuple(frames),
        avoiding,
        undoing,
        np.array([_input_share(stretch, search, frame) for frame in frames]),
        tuple(names.get(cell, "") for cell in range(RAM_SIZE)),
        np.array([[play[frame].screen for frame in (*frames, event.frame)] for play in plays]),
        stretch.snapshot.tv_format,
    )


def history_of(start: State, actions: AnyInputs, edits: tuple[Edit, ...], event: GameEvent) -> str:
    """Equal for two runs of one timeline that are the same up to an event."""
    earlier = [
        (*edit.position, str(edit.kind), *edit[2:]) for edit in edits if edit.position.frame < event.frame
    ]
    return hashlib.sha256(
        bytes(joined(actions[: event.frame])) + repr((start.rom_md5, earlier)).encode()
    ).hexdigest()[:16]


def is_about(report: EventReport, run: Run) -> bool:
    return report.history == history_of(run.snapshot(0), run.actions, run.edits, report.event)


def _follow(escape: Stretch, holds: list[Hold]) -> Escape:
    """Play on past the check, to the next event of the kind."""
    hold, later = holds[0], range(escape.last, escape.last + FOLLOWED)
    escape.onlooker.restore(escape.states[escape.last])
    next_event = next((frame + 1 for frame in later if escape.step(frame, escape.actions[frame])), None)
    name, *others = (escape.inputs[each.value] for each in holds)
    actions = input_array(escape.actions[hold.frame : escape.last])
    return Escape(hold.frame, name, hold.frames, tuple(others), actions, next_event)


def _input_share(stretch: Stretch, search: EscapeSearch, frame: int) -> float:
    others = sum(stretch.word(frame, value) != stretch.actions[frame] for value in stretch.inputs)
    return len(search.tried[frame]) / others if others and frame in search.tried else np.nan
