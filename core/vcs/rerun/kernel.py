"""The compiled loop over a batch of re-runs."""

import numpy as np

from core.study.causes import UNSET
from core.support.jit import Record, entry, inline, noinline
from core.vcs.hardware.cartridge.ram import copy_extra_ram
from core.vcs.hardware.cpu.cpu import step_instruction
from core.vcs.hardware.frame import begin_step, run_step
from core.vcs.hardware.intrinsics import assign
from core.vcs.hardware.machine import COLLISIONS, MAX_ROM, RAM_SIZE
from core.vcs.hardware.sites import CARTRIDGE_RAM, CPU, RAM, RIOT, set_site
from core.vcs.rerun.sharing import RUNS_TOGETHER, copy_rows, set_patches, step_together

SITE = np.dtype([("kind", "i8"), ("index", "i8"), ("frame", "i8"), ("clamped", "?")], align=True)


@entry
def rerun(
    machine: np.ndarray,
    origin: np.ndarray,
    starts: np.ndarray,
    actions: np.ndarray,
    sites: np.ndarray,
    values: np.ndarray,
    offsets: np.ndarray,
    patches: np.ndarray,
    memo: np.ndarray,
    whole: np.ndarray,
    ends: np.ndarray,
    history: np.ndarray,
    screens: np.ndarray,
    objects: np.ndarray,
) -> None:
    """Play each of `starts` with its row of `actions` and of `values`, on a scratch copy of `origin`.

    `sites` are `SITE` records in order of frame. `step_together` explains `offsets` and `patches`, which
    starts as the ROM's own bytes. `whole` gets whether a run's last step drew all of the picture.
    The `memo`, and any of the last three outputs, may be empty.
    """
    m, start, frames = machine[0], origin[0], actions.shape[1]
    for run in range(len(ends)):
        assign(ends[run], starts[run])
    for frame in range(frames * len(memo)):
        m.detail = start.detail if frame == frames - 1 else COLLISIONS
        first, last = _due(sites, frame)
        for run in range(len(ends)):
            if last > first:
                assign(m, ends[run])
                set_patches(m, offsets, patches[run])
                _set_causes(m, sites[first:last], values[run, first:last])
                assign(ends[run], m)
                _copy_patches(patches[run], m, offsets)
            whole[run] = not ends[run].tia.unfinished
        for run in range(0, len(ends), RUNS_TOGETHER):
            some = slice(run, run + RUNS_TOGETHER)
            states, words = ends[some], actions[some, frame]
            step_together(m, memo[0], states, words, offsets, patches[some], screens[some], objects[some])
        for run in range(len(ends)):
            whole[run] &= _fills_screen(ends[run].tia, m.wiring)
            if len(history):
                _copy_ram(history[run, frame], ends[run])

    short_frames = False
    for run in range(len(ends)):
        # A frame that fills the screen hides all earlier ones, so they are drawn only if it falls short.
        if len(memo) and (whole[run] or not len(screens)):
            continue
        for draw_all in (short_frames or len(memo) > 0, True):
            assign(m, starts[run])
            copy_extra_ram(m, m.extra_ram, start.extra_ram)
            _copy_patches(patches[run], start, offsets)
            set_patches(m, offsets, patches[run])
            if draw_all:
                for page in range(2):
                    copy_rows(m.frames[page], start.frames[page], screens.shape[1])
                copy_rows(m.objects, start.objects, objects.shape[1])  # Only a new frame clears the map.
            for frame in range(frames):
                m.detail = start.detail if draw_all or frame == frames - 1 else COLLISIONS
                fresh = _step(m, actions[run, frame], sites, values[run], frame)
                if len(history):
                    _copy_ram(history[run, frame], m)
            whole[run] = fresh and _fills_screen(m.tia, m.wiring)
            short_frames = len(screens) > 0 and not whole[run]
            if draw_all or not short_frames:
                break
        assign(ends[run], m)
        if len(screens):
            copy_rows(screens[run], m.frames[m.tia.page & 1], screens.shape[1])
        if len(objects):
            copy_rows(objects[run], m.objects, objects.shape[1])


@inline
def _fills_screen(tia: Record, wiring: Record) -> bool:
    return tia.drawn_to == wiring.window_end and not tia.unfinished


@inline
def _step(m: Record, action: int, sites: np.ndarray, values: np.ndarray, frame: int) -> bool:
    """One step of one re-run. Returns whether it began a new picture."""
    first, last = _due(sites, frame)
    _set_causes(m, sites[first:last], values[first:last])
    fresh = not m.tia.unfinished
    for index in range(last):
        if _clamps_register(sites[index], values[index]):
            _run_clamping_registers(m, action, sites[:last], values)
            break
    run_step(m, action)
    return fresh


@inline
def _due(sites: np.ndarray, frame: int) -> tuple[int, int]:
    """The range of the sites that are set before this frame."""
    first = last = 0
    for site in sites:
        first += site.frame < frame
        last += site.frame <= frame
    return first, last


@noinline
def _set_causes(m: Record, sites: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(sites)):
        site = sites[index]
        if values[index] != UNSET:
            set_site(m, site.kind, site.index, values[index])
            if site.clamped and site.kind == RAM:
                m.clamped[site.index & 0x7F] = True


@inline
def _clamps_register(site: Record, value: int) -> bool:
    return site.clamped and value != UNSET and (CPU <= site.kind <= RIOT or site.kind == CARTRIDGE_RAM)


@noinline
def _run_clamping_registers(m: Record, action: int, sites: np.ndarray, values: np.ndarray) -> None:
    """A clamp on a register, or on cartridge RAM, is kept by setting it again after every instruction."""
    begin_step(m, action)
    while m.cpu.left > 0:
        step_instruction(m)
        for index in range(len(sites)):
            if _clamps_register(sites[index], values[index]):
                set_site(m, sites[index].kind, sites[index].index, values[index])


@inline
def _copy_patches(target: np.ndarray, m: Record, offsets: np.ndarray) -> None:
    for index in range(len(offsets)):
        target[index] = m.rom[offsets[index] & (MAX_ROM - 1)]


@inline
def _copy_ram(target: np.ndarray, state: Record) -> None:
    for cell in range(RAM_SIZE):
        target[cell] = state.ram[cell]
