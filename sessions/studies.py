"""A study in a session file: its task, and the explanations, truths and scores that go with it."""

from dataclasses import replace

import h5py
import numpy as np

from core.errors import WorkbenchError
from core.rom import Rom
from core.study.causes import Cause
from core.study.effects import Effects, Footprints
from core.study.outputs import OUTPUTS
from core.study.protocol import Protocol
from core.study.results import Attribution, Cost, Extra, Graph, Score
from core.study.study import Finding, Study
from core.study.task import Task
from core.study.truth import Truth
from sessions.fields import read_field, write_array, write_field
from sessions.states import read_state, write_state

_RESULTS = (Finding, Attribution, Graph, Cost, Extra, Score, Truth, Protocol, Effects, Footprints)
_CLASSES: dict[str, type] = {each.__name__: each for each in _RESULTS} | OUTPUTS


def write_study(group: h5py.Group, study: Study) -> None:
    task = study.task
    if type(task.output) not in OUTPUTS.values():
        raise WorkbenchError(f"A session cannot hold the home-made output {type(task.output).__name__}.")
    write_state(group.create_group("state"), task.state, task.rom)
    write_array(group, "actions", np.array(task.actions, np.uint8))
    write_array(group, "cause_values", task.values)
    write_array(group, "screen", study.screen)
    write_field(group, "causes", [(cause.kind, cause.index, cause.frame) for cause in task.causes])
    write_field(group, "output", task.output)
    write_field(group, "y", task.y)
    write_field(group, "question", str(task))
    for name in ("findings", "truths", "effects", "footprints"):
        write_field(group, name, getattr(study, name), skip=("task",))


def read_study(group: h5py.Group, rom: Rom) -> Study:
    actions, causes, output, findings, truths, effects, footprints, screen = (
        read_field(group, name, _CLASSES)
        for name in ("actions", "causes", "output", "findings", "truths", "effects", "footprints", "screen")
    )
    task = Task.from_state(
        rom, read_state(group["state"], rom), actions, output, [Cause(*each) for each in causes]
    )
    if not rom.image:  # These would be worked out by running the game.
        task.__dict__.update(y=float(read_field(group, "y")), values=read_field(group, "cause_values"))
    study = Study(
        task,
        [replace(finding, explanation=replace(finding.explanation, task=task)) for finding in findings],
        list(truths),
        [replace(each, task=task) for each in effects],
        footprints,
        screen,
    )
    _check_shapes(study, group.name)
    return study


def _check_shapes(study: Study, place: str) -> None:
    causes, picture = len(study.task.causes), study.task.state.screen.shape
    expected: list[tuple[np.ndarray, tuple[int, ...]]] = [(study.screen, picture)]
    for finding in study.findings:
        explanation = finding.explanation
        expected.append((explanation.values, (causes,) * (2 if isinstance(explanation, Graph) else 1)))
    for truth in study.truths:
        targets, swaps = (() if truth.lag is None else (causes,)), len(truth.swapped)
        expected += [(truth.values, (causes, *targets)), (truth.scored, (causes, *targets))]
        expected += [(truth.swapped, (swaps, causes)), (truth.changed, (swaps, *targets))]
    for each in study.effects:
        expected += [
            (array, (causes, 256)) for array in (each.delta, each.derailed, each.vanished, each.weights)
        ]
    if study.footprints is not None:
        expected.append((study.footprints.masks, (causes, *picture)))
    for array, shape in expected:
        if array.shape != shape or array.dtype.kind not in "biuf":
            raise ValueError(
                f"{place} has an array of shape {array.shape} where numbers of shape {shape} belong"
            )
