"""A study in a session file: its task, and the explanations, truths and scores that go with it."""

from dataclasses import replace
from typing import Any

import h5py
import numpy as np

from core.study.causes import MAX_HORIZON
from core.study.forms import Circuit
from core.study.study import Finding, MarkedAnswer, Study
from core.study.truth import Effects, Footprints, Truth
from core.support.errors import WorkbenchError
from core.vcs.console.controls import input_array
from core.vcs.debugger.names import Names
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import GameCause
from core.vcs.study.outputs import GameOutput
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.policies import stored_policy
from core.vcs.study.task import GameTask
from sessions.fields import member, read_as, write_array, write_field
from sessions.formats import MEASURES_WITH_EFFECTS, OUTPUT_CLASSES
from sessions.hdf5 import blaming
from sessions.states import read_state, write_state


def write_study(group: h5py.Group, study: Study) -> None:
    write_task(group, study.task, study.stored_y)
    with blaming(group):
        _check_study(study)
    write_array(group, "screen", study.screen)
    for name in ("findings", "truths", "effects", "footprints"):
        write_field(group, name, getattr(study, name))
    if study.marked:
        write_field(group, "marked", study.marked)


def write_task(group: h5py.Group, task: GameTask, stored_y: float | None = None) -> None:
    if type(task.output) not in (*OUTPUT_CLASSES.values(), OwnOutput):
        raise WorkbenchError(f"A session cannot hold the home-made output {type(task.output).__name__}.")
    write_state(group.create_group("state"), task.state, task.rom)
    write_array(group, "actions", input_array(task.actions))
    write_array(group, "cause_values", task.values)
    write_causes(group, task.causes)
    write_field(group, "output", task.output)
    if task.system.policy:
        write_field(group, "policy", task.system.policy.name)
    write_field(group, "y", stored_y if stored_y is not None and _lacks_plugin(task) else task.y)
    write_field(group, "question", str(task))


def read_study(group: h5py.Group, rom: Rom, names: Names | None = None) -> Study:
    with blaming(group):
        task = read_task(group, rom, names)
        findings = read_as(tuple[Finding, ...], group, "findings", ())
        footprints = read_as(Footprints | None, group, "footprints", None)
        study = Study(
            task,
            [replace(finding, explanation=replace(finding.explanation, task=task)) for finding in findings],
            [replace(each, task=task) for each in read_as(tuple[Truth, ...], group, "truths", ())],
            [replace(each, task=task) for each in read_as(tuple[Effects, ...], group, "effects", ())],
            footprints and replace(footprints, task=task),
            read_as(np.ndarray, group, "screen"),
            list(read_as(tuple[MarkedAnswer, ...], group, "marked", ())),
            stored_y=read_as(float, group, "y") if _lacks_plugin(task) else None,
        )
        _check_study(study)
        study.marked = [_with_task(each, task) for each in study.marked]
    return study


def _lacks_plugin(task: GameTask) -> bool:
    return isinstance(task.output, OwnOutput) and not task.output.is_loaded


def _with_task(marked: MarkedAnswer, task: GameTask) -> MarkedAnswer:
    if marked.asked != tuple(range(len(task.causes))):
        task = task.replace(causes=[task.causes[place] for place in marked.asked])
    finding = replace(marked.finding, explanation=replace(marked.finding.explanation, task=task))
    return replace(marked, finding=finding, table=marked.table and replace(marked.table, task=task))


def write_causes(group: h5py.Group, causes: tuple[GameCause, ...]) -> None:
    write_field(group, "causes", [(cause.kind, cause.index, cause.frame) for cause in causes])


def read_causes(group: h5py.Group) -> tuple[GameCause, ...]:
    return tuple(GameCause(*each) for each in read_as(tuple[tuple[Any, ...], ...], group, "causes"))


def check_truth(truth: Truth, causes: int) -> None:
    targets, swaps = (() if truth.form == "map" else (causes,)), len(truth.swapped)
    check_masks(scored=truth.scored, swapped=truth.swapped, changed=truth.changed)
    check_arrays((causes, *targets), truth.values, truth.scored, *truth.others.values())
    check_arrays((swaps, causes), truth.swapped)
    check_arrays((swaps, *targets), truth.changed)
    if truth.protocol.measures in MEASURES_WITH_EFFECTS and truth.lag is None:
        check_arrays((swaps,), np.asarray(truth.effects))
    elif truth.effects is not None:
        raise WorkbenchError("Only the truth of a map under the published measures has effects.")
    for array in (truth.values, truth.effects, *truth.others.values()):
        if array is not None and not (np.isfinite(array) & (array >= 0)).all():
            raise WorkbenchError("A truth is not made of finite numbers from 0 up.")


def read_task(group: h5py.Group, rom: Rom, names: Names | None = None) -> GameTask:
    actions = read_as(np.ndarray, group, "actions")[: MAX_HORIZON + 1]
    state, output = read_state(member(group, "state"), rom), read_as(GameOutput, group, "output")
    policy = stored_policy(name) if (name := read_as(str, group, "policy", "")) else None
    task = GameTask.from_state(rom, state, actions, output, read_causes(group), policy, names)
    if not rom.available:  # These would be worked out by running the game.
        values = read_as(np.ndarray, group, "cause_values")
        check_arrays((len(task.causes),), values)
        task.__dict__.update(y=read_as(float, group, "y"), values=values.astype(np.int64))
    return task


def _check_study(study: Study) -> None:
    causes, picture = len(study.task.causes), study.task.state.screen.shape
    check_arrays(picture, study.screen)
    if study.screen.dtype != np.uint8:
        raise WorkbenchError("The screen is not made of bytes.")
    for explanation in (finding.explanation for finding in study.findings):
        check_arrays((causes,) * (2 if explanation.form == "graph" else 1), explanation.values)
    for marked in study.marked:
        _check_marked(marked, causes)
    for truth in study.truths:
        check_truth(truth, causes)
    for each in study.effects:
        check_arrays((causes, 256), each.delta, each.derailed, each.vanished, each.weights)
        check_masks(derailed=each.derailed, vanished=each.vanished)
    if study.footprints is not None:
        check_arrays((causes, *picture), study.footprints.masks)
        check_masks(masks=study.footprints.masks)


def _check_marked(marked: MarkedAnswer, causes: int) -> None:
    count, table, truth, answer = len(marked.asked), marked.table, marked.truth, marked.finding.explanation
    if not count or len(set(marked.asked).intersection(range(causes))) < count:
        raise WorkbenchError("A marked answer is not about its task's causes.")
    numbers = [np.array(marked.best)]
    for each in filter(None, (answer, truth)):
        check_arrays((count,) * (2 if each.form == "graph" else 1), each.values)
        numbers.append(each.values)
    if table is not None:
        check_arrays((count,), table.baseline)
        check_arrays((2**count,), table.values, table.derailed, table.vanished)
        check_masks(derailed=table.derailed, vanished=table.vanished)
        numbers += [table.values, table.baseline]
    if not all(np.isfinite(each).all() for each in numbers):
        raise WorkbenchError("A marked answer is not made of finite numbers.")
    fits = {
        "contribution": table is not None,
        "minimal_set": table is not None,
        "circuit": isinstance(truth, Circuit),
        "wiring": answer.form == getattr(truth, "form", "") == "graph",
    }
    if marked.finding.score is None or (truth and not fits.get(answer.claim, truth.form == "map")):
        raise WorkbenchError(f"A marked answer lacks its mark, or a truth of {answer.claim}.")


def check_arrays(shape: tuple[int, ...], *arrays: np.ndarray) -> None:
    for array in arrays:
        if array.shape != shape:
            raise WorkbenchError(f"An array has the shape {array.shape} in place of {shape}.")
        if array.dtype.kind not in "biuf":
            raise WorkbenchError("An array is not made of numbers.")


def check_masks(**masks: np.ndarray) -> None:
    for name in (name for name, mask in masks.items() if mask.dtype != bool):
        raise WorkbenchError(f"The mask {name!r} is not made of booleans.")
