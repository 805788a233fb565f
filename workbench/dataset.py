"""Moments of seeded play with their labels and exact effects, as one HDF5 file for programs elsewhere."""

import math
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import h5py
import numpy as np

from core.study.causes import UNSET
from core.support.checks import as_path, check_progress, whole_number
from core.support.errors import WorkbenchError
from core.support.files import PathLike, deferred_interrupt, make_folder, replacing
from core.support.progress import Progress, part, quiet
from core.support.text import visible
from core.support.threads import thread_count
from core.vcs.console.console import Console
from core.vcs.console.objects import OBJECT_NAMES
from core.vcs.console.state import REVISION
from core.vcs.hardware.machine import PIXELS, RAM_SIZE
from core.vcs.rerun.batch import Replay, Runs
from core.vcs.rom.rom import Rom, RomSource, load_rom
from core.vcs.study.causes import RAM_CAUSES
from core.vcs.study.labels import LabelCheck, published_labels
from core.vcs.study.policies import AnyPolicy, EpisodePlayer, Policy, as_policy
from oracle.labels.discovery import discover_labels
from oracle.labels.verification import check_labels
from oracle.units.planted import rom_or_generated
from resources.palettes import palette
from workbench import __version__
from workbench.batch.command_lines import command_line
from workbench.recording import MOST_SEED

FORMAT, VERSION = "vcs-workbench dataset", 1
MOST_MOMENTS, MOST_FRAMES, MOST_POKES = 1_000_000, 600, 16
_CHUNK_BYTES = 1 << 16
_SPARE_BYTES = 64 << 20
_Moment = dict[str, np.ndarray]


def write_dataset(
    game: RomSource,
    out: PathLike,
    *,
    moments: int = 1000,
    horizon: int = 4,
    gap: int = 3,
    pokes: int = 2,
    seed: int = 0,
    policy: AnyPolicy = None,
    discover: bool = False,
    jobs: int | None = None,
    progress: Progress = quiet,
    notify: Callable[[str], None] = lambda _notice: None,
) -> Path:
    """Write frames, RAM, object maps, actions, verified labels and exact effects, as `dataset` does.

    Each moment goes to disk as it is played. The file appears only when it is complete.

    Args:
        game: Whatever `load_rom` takes.
        out: The HDF5 file. Only an earlier data set is replaced.
        moments: How many, up to 1,000,000.
        horizon: The frames from a moment to its outcome, up to 600.
        gap: The frames from an outcome to the next moment, up to 600.
        pokes: How many other values each cell is set to at each moment, up to 16. 0 leaves out the effects.
        seed: Decides the play and those values.
        policy: A function marked with `wb.policy`, its name, or an `Agent`, which plays in place of chance.
        discover: Whether to look for cells that have no published label, which takes a while.
        jobs: Cores to use; by default all.
        progress: Called with the share done.
        notify: Called with each notice, such as that the game has no verified label.

    Returns:
        The file's path.

    Example:
        wb.write_dataset("rally", "rally.h5", moments=3)
    """
    check_progress(progress)
    moments = whole_number(moments, "The number of moments", 1, MOST_MOMENTS)
    horizon = whole_number(horizon, "The horizon", 1, MOST_FRAMES)
    gap = whole_number(gap, "The gap", 0, MOST_FRAMES)
    pokes = whole_number(pokes, "The number of pokes", 0, MOST_POKES)
    seed, threads = whole_number(seed, "The seed", 0, MOST_SEED), thread_count(jobs)
    game, out, policy = load_rom(rom_or_generated(game)), as_path(out), as_policy(policy)
    command = command_line("dataset", write_dataset, locals())
    _check_replaceable(out)
    make_folder(out.parent)
    console = Console(game)
    with replacing(out) as stream, h5py.File(stream, "w") as file:
        file.attrs.update(format=FORMAT, version=VERSION, command=visible(command), game=visible(game.name))
        file.attrs.update(rom_md5=game.md5, workbench_version=__version__, emulator_revision=REVISION)
        file.attrs.update(horizon=horizon, gap=gap, seed=seed, policy=policy.name if policy else "")
        file.attrs.update(settings=str(game.settled))
        file["palette"], file["object_names"] = palette(console.tv_format), list(OBJECT_NAMES)
        if not (labels := _verified(game, discover, part(progress, 0, 0.2))):
            notify(f"{game.name} has no verified label.{' --discover looks for some.' * (not discover)}")
        _write_labels(file.create_group("labels"), labels)
        draw, columns = np.random.default_rng(seed), dict[str, h5py.Dataset]()
        for index, (moment, replay) in enumerate(islice(_play(console, policy, seed, horizon, gap), moments)):
            if pokes:
                moment |= _effects(replay, moment, draw, pokes, threads)
            moment["labels/values"] = moment["ram"][[each.label.cell for each in labels]]
            if shutil.disk_usage(out.parent).free < _SPARE_BYTES:  # Before HDF5 meets a failed write.
                raise WorkbenchError(f"Cannot write {str(out)!r}: the disk is full after {index:,} moments.")
            with deferred_interrupt():
                columns = columns or {name: _column(file, name, row, moments) for name, row in moment.items()}
                for name, row in moment.items():
                    columns[name][index] = row
            progress(0.2 + 0.8 * (index + 1) / moments)
    return out


def _play(
    console: Console, policy: Policy | None, seed: int, horizon: int, gap: int
) -> Iterator[tuple[_Moment, Replay]]:
    """Endless. A game that ends within a horizon runs on to its end, and is then started again."""
    console.track_objects = True
    player = EpisodePlayer(console, policy, f"dataset {seed}")
    player.warm_up()
    while True:
        player.play(gap)
        if console.frame == 0:  # A game that has just been reset has no object map.
            player.play(1)
        if console.jammed:
            raise WorkbenchError(f"{console.rom.name} has jammed by frame {console.frame:,}, so play ends.")
        start = console.save()
        moment = {"frames": console.screen, "objects": console.objects, "ram": console.ram}
        actions = player.plan(horizon)
        moment |= {
            "age": np.array(console.frame, np.int64),
            "actions": np.array(actions, np.uint8),
            "rewards": np.array([console.step(action) for action in actions], np.int32),
            "next_frames": console.screen,
            "next_ram": console.ram,
            "game_over": np.array(console.game_over),
        }
        yield moment, Replay(console.rom, start, tuple(actions))
        if console.game_over:
            console.reset()


def _effects(replay: Replay, moment: _Moment, draw: np.random.Generator, pokes: int, threads: int) -> _Moment:
    """Each cell alone is set to other values: one higher, one lower, and then at random."""
    steps = draw.permuted(np.tile(np.arange(2, 255), (RAM_SIZE, 1)), axis=1)
    steps = np.hstack([np.tile([1, 255], (RAM_SIZE, 1)), steps])[:, :pokes]
    values = (moment["ram"][:, None] + steps).astype(np.uint8)
    table = np.full((values.size, RAM_SIZE), UNSET)
    table[np.arange(values.size), np.arange(RAM_SIZE).repeat(pokes)] = values.ravel()
    undisturbed = replay.undisturbed()

    def read(runs: Runs) -> _Moment:
        return {
            "next_ram": runs.ram,
            "changed_pixels": (runs.screens != undisturbed.screens).sum(axis=(1, 2), dtype=np.int32),
            "derailed": runs.derailed(undisturbed),
        }

    batches = replay.run(RAM_CAUSES, table, read, detail=PIXELS, threads=threads)
    found = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    effects = {
        f"effects/{name}": rows.reshape(*values.shape, *rows.shape[1:]) for name, rows in found.items()
    }
    return {"effects/values": values, **effects}


def _verified(rom: Rom, discover: bool, progress: Progress) -> list[LabelCheck]:
    found = discover_labels(rom, progress=part(progress, 0, 0.5)) if discover else []
    labels = sorted(dict.fromkeys([*published_labels(rom), *found]), key=lambda label: label.cell)
    checks = check_labels(rom, labels, progress=part(progress, 0.5 * discover, 1))
    return [check for check in checks if check.verdict == "verified"]


def _write_labels(group: h5py.Group, checks: Sequence[LabelCheck]) -> None:
    rows = [vars(check) | vars(check.label) for check in checks]
    group["cell"] = np.array([row["cell"] for row in rows], np.uint8)
    for name in ("name", "source", "role", "object", "axis", "finding"):
        group[name] = np.array([row[name] or "" for row in rows], h5py.string_dtype())
    for name in ("slope", "offset"):
        group[name] = np.array([math.nan if row[name] is None else row[name] for row in rows], float)


def _column(file: h5py.File, name: str, row: np.ndarray, moments: int) -> h5py.Dataset:
    """In small chunks, so that a loader that shuffles unpacks little that it does not need."""
    shape = (moments, *row.shape)
    if not row.size:
        return file.create_dataset(name, shape, row.dtype)
    chunk = (min(moments, max(1, _CHUNK_BYTES // row.nbytes)), *row.shape)
    return file.create_dataset(name, shape, row.dtype, chunks=chunk, compression="gzip", rdcc_nbytes=1 << 19)


def _check_replaceable(path: Path) -> None:
    if not os.path.isfile(path) or not path.stat().st_size:  # noqa: PTH113 (It never raises.)
        return
    try:
        with path.open("rb") as stream, h5py.File(stream, "r") as file:
            if str(file.attrs.get("format")) == FORMAT:
                return
    except OSError:
        pass
    raise WorkbenchError(f"{str(path)!r} exists, and is not a data set; choose another name, or delete it.")
