"""Causes, outputs, questions and costs in words, under the names that the user knows."""

from collections import Counter
from collections.abc import Mapping, Sequence

from core.study.causes import Cause
from core.study.ledger import Cost
from core.study.study import Study
from core.vcs.hardware.machine import WIDTH
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import GameCause
from core.vcs.study.labels import object_title
from core.vcs.study.outputs import Box, Centroid, GameOutput, RamByte
from core.vcs.study.task import GameTask

Names = Mapping[int, str]
"""Of RAM cells, by index."""


def game_title(rom: Rom) -> str:
    return rom.game.title if rom.game.id == rom.name else rom.name


def cause_name(cause: GameCause, names: Names) -> str:
    """Where cells share a name, each gets its index too, as in a diagram."""
    if cause.kind == "rom":
        return str(cause).replace("ROM", "ROM offset")
    if cause.kind != "ram" or not (name := names.get(cause.index)):
        return str(cause)
    return f"{name} ({cause.index})" if [*names.values()].count(name) > 1 else name


def named_causes(causes: Sequence[Cause], names: Names) -> dict[int, str]:
    """The cells that have a name, by their place among the causes."""
    return {at: name for at, it in enumerate(causes) if it.kind == "ram" and (name := names.get(it.index))}


def output_name(output: GameOutput, names: Names) -> str:
    if isinstance(output, RamByte) and output.cell in names:
        return f"{names[output.cell]}, cell {GameCause.ram(output.cell)}"
    if isinstance(output, Centroid):
        return f"the {'xy'[output.axis]} of {object_title(output.object)}{_place(output.box)}"
    return str(output)


def study_titles(studies: Sequence[Study], names: Names) -> list[str]:
    """No two are alike: one that would repeat an earlier one says how its question differs."""
    firsts: dict[str, Study] = {}
    seen, titles = Counter[str](), []
    for study in studies:
        title = f"{study.task.state.frame:,} + {study.task.horizon}: {output_name(study.task.output, names)}"
        if (first := firsts.setdefault(title, study)) is not study:
            title += f" ({_difference(study, first)})"
        seen[title] += 1
        titles.append(title if seen[title] == 1 else f"{title} {seen[title]}")
    return titles


def _difference(study: Study, other: Study) -> str:
    task, known = study.task, other.task
    differences = {
        "another state": task.state != known.state,
        "other inputs": task.actions != known.actions,
        "other causes": task.causes != known.causes,
        "other recordings": task.system.policy != known.system.policy,
    }
    scoring = study.truths[-1].protocol.name if study.truths else "again"
    return next((words for words, differs in differences.items() if differs), scoring)


def _place(box: Box | None) -> str:
    """Which of the things that one object draws is meant."""
    if box is None:
        return ""
    x, y, width, height = box
    return f" in rows {y}–{y + height - 1}" + f", columns {x}–{x + width - 1}" * (width < WIDTH)


def question(task: GameTask, names: Names, timeline_frame: int | None = None) -> str:
    """A task counts its frames from the game's last start, and the timeline goes on counting."""
    game, output = game_title(task.rom), output_name(task.output, names)
    frames = "1 frame" if task.horizon == 1 else f"{task.horizon} frames"
    frame = f"{task.state.frame:,}"
    if timeline_frame not in (None, task.state.frame):
        frame = f"{timeline_frame:,} ({frame} since the restart)"
    return f"{game}, frame {frame}: what decides {output}, {frames} later?"


def spent(cost: Cost) -> str:
    watched = cost.observed_frames and not cost.frames
    frames = cost.observed_frames if watched else cost.frames
    return f"{frames:,} frame{'s' * (frames != 1)} {'watched' if watched else 'run'}"
