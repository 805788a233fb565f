"""The loop over re-runs."""

import numpy as np

from core.hardware import sites
from core.hardware.cpu import step_instruction
from core.hardware.frame import begin_step, run_step
from core.hardware.intrinsics import assign
from core.hardware.jit import Record, entry, inline, outline
from core.hardware.machine import COLLISIONS, MAX_ROM, RAM_SIZE, WIDTH
from core.hardware.sites import set_site

SITE = np.dtype([("kind", "i8"), ("index", "i8"), ("frame", "i8"), ("held", "?")], align=True)
UNSET = -1


@entry
def rerun(
    machine: np.ndarray,
    origin: np.ndarray,
    actions: np.ndarray,
    played: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
    ends: np.ndarray,
    history: np.ndarray,
    screens: np.ndarray,
    objects: np.ndarray,
) -> None:
    """Play `actions` once for each row of `values`, on `machine`, which is a scratch copy of `origin`.

    Each of `ends` comes in as its run's starting state. `places` are `SITE` records in order of frame.
    Any of the last three outputs may be left empty.
    """
    m, start = machine[0], origin[0]
    short_frames = False
    for run in range(len(values)):
        # A frame that fills the screen hides all earlier ones, so they are drawn only if it falls short.
        for first_drawn in (0 if short_frames else len(actions) - 1, 0):
            assign(m, ends[run])
            m.faults = 0
            if first_drawn == 0 and len(screens):
                for page in range(2):
                    _copy_rows(m.frames[page], start.frames[page], screens.shape[1])
                _copy_rows(m.objects, start.objects, objects.shape[1])  # Only a new frame clears the map.
            whole = _play(
                m, start.detail, first_drawn, actions, played, places, values[run], history[run : run + 1]
            )
            _undo_patches(m, start, places)
            if first_drawn == 0 or whole or not len(screens):
                short_frames = not whole
                break
        assign(ends[run], m)
        if len(screens):
            _copy_rows(screens[run], m.frames[m.tia.page & 1], screens.shape[1])
        if len(objects):
            _copy_rows(objects[run], m.objects, objects.shape[1])


@inline
def _play(
    m: Record,
    detail: int,
    first_drawn: int,
    actions: np.ndarray,
    played: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
    history: np.ndarray,
) -> bool:
    """One run. Returns whether its last step drew a whole picture by itself."""
    due, held_action, holds_registers, fresh = 0, UNSET, False, False
    for frame in range(len(actions)):
        action = actions[frame] if held_action == UNSET else held_action
        while due < len(places) and places[due].frame <= frame:
            place, value = places[due], values[due]
            due += 1
            if value == UNSET:
                continue
            set_site(m, place.kind, place.index, value)
            if place.kind == sites.INPUT:
                action = value
                held_action = value if place.held else held_action
            elif place.held and place.kind == sites.RAM:
                m.clamped[place.index & 0x7F] = True
            elif place.held and place.kind != sites.ROM:
                holds_registers = True
        m.detail = detail if frame >= first_drawn else COLLISIONS
        fresh = not m.tia.unfinished
        if holds_registers:
            _run_holding_registers(m, played[action], places[:due], values)
        run_step(m, played[action])
        if len(history):
            for cell in range(RAM_SIZE):
                history[0, frame, cell] = m.ram[cell]
    return fresh and m.tia.drawn_to == m.wiring.window_end


@outline
def _run_holding_registers(m: Record, action: int, places: np.ndarray, values: np.ndarray) -> None:
    """A clamp on a register is kept by setting it again after every instruction."""
    begin_step(m, action)
    while m.cpu.left > 0:
        step_instruction(m)
        for index in range(len(places)):
            place = places[index]
            if place.held and values[index] != UNSET and sites.CPU <= place.kind <= sites.RIOT:
                set_site(m, place.kind, place.index, values[index])


@inline
def _undo_patches(m: Record, start: Record, places: np.ndarray) -> None:
    for index in range(len(places)):
        if places[index].kind == sites.ROM:
            offset = places[index].index & MAX_ROM - 1
            m.rom[offset] = start.rom[offset]


@inline
def _copy_rows(target: np.ndarray, source: np.ndarray, height: int) -> None:
    for y in range(height):
        for x in range(WIDTH):
            target[y, x] = source[y, x]
