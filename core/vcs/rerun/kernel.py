"""The compiled loop over a batch of re-runs."""

import numpy as np

from core.study.causes import UNSET
from core.support.jit import Record, entry, inline, noinline
from core.vcs.hardware.cartridge.ram import copy_extra_ram
from core.vcs.hardware.cpu.cpu import step_instruction
from core.vcs.hardware.frame import begin_step, run_step
from core.vcs.hardware.intrinsics import assign
from core.vcs.hardware.machine import COLLISIONS, MAX_ROM, RAM_SIZE, WIDTH
from core.vcs.hardware.sites import CARTRIDGE_RAM, CPU, RAM, RIOT, set_site
from core.vcs.rerun.sharing import set_patches, step_together

SITE = np.dtype([("kind", "i8"), ("index", "i8"), ("frame", "i8"), ("clamped", "?")], align=True)


@entry
def rerun(
    machine: np.ndarray,
    origin: np.ndarray,
    starts: np.ndarray,
    actions: np.ndarray,
    sites: np.ndarray,
    values: np.ndarray,
    shared: int,
    offsets: np.ndarray,
    patches: np.ndarray,
    segments: np.ndarray,
    painters: np.ndarray,
    ends: np.ndarray,
    history: np.ndarray,
    screens: np.ndarray,
    objects: np.ndarray,
) -> None:
    """Play each of `starts` with its row of `actions` and of `values`, on a scratch copy of `origin`.

    `sites` are `SITE` records in order of frame. The re-runs take the first `shared` frames together, with
    the next four arrays as `step_together` needs them; `patches` starts as the ROM's own bytes.
    Any of the last three outputs may be empty.
    """
    m, start, frames = machine[0], origin[0], actions.shape[1]
    for run in range(len(ends)):
        assign(ends[run], starts[run])
    m.detail = COLLISIONS
    for frame in range(shared):
        first, last = _due(sites, frame)
        for run in range(len(ends) if last > first else 0):
            assign(m, ends[run])
            set_patches(m, offsets, patches[run])
            _set_causes(m, sites[first:last], values[run, first:last])
            assign(ends[run], m)
            _copy_patches(patches[run], m, offsets)
        step_together(m, ends, actions[:, frame], offsets, patches, segments, painters)
        for run in range(len(history)):
            _copy_ram(history[run, frame], ends[run])

    short_frames = False
    for run in range(len(ends) if shared < frames else 0):
        # A frame that fills the screen hides all earlier ones, so they are drawn only if it falls short.
        for draw_all in (short_frames, True):
            assign(m, starts[run] if draw_all else ends[run])
            copy_extra_ram(m, m.extra_ram, start.extra_ram)  # With any of it, no frame is shared.
            if draw_all:
                _copy_patches(patches[run], start, offsets)
                for page in range(2):
                    _copy_rows(m.frames[page], start.frames[page], screens.shape[1])
                _copy_rows(m.objects, start.objects, objects.shape[1])  # Only a new frame clears the map.
            set_patches(m, offsets, patches[run])
            for frame in range(0 if draw_all else shared, frames):
                m.detail = start.detail if draw_all or frame == frames - 1 else COLLISIONS
                fresh = _step(m, actions[run, frame], sites, values[run], frame)
                if len(history):
                    _copy_ram(history[run, frame], m)
            short_frames = len(screens) > 0 and not (fresh and m.tia.drawn_to == m.wiring.window_end)
            if draw_all or not short_frames:
                break
        assign(ends[run], m)
        if len(screens):
            _copy_rows(screens[run], m.frames[m.tia.page & 1], screens.shape[1])
        if len(objects):
            _copy_rows(objects[run], m.objects, objects.shape[1])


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


@inline
def _copy_rows(target: np.ndarray, source: np.ndarray, height: int) -> None:
    for y in range(height):
        for x in range(WIDTH):
            target[y, x] = source[y, x]
