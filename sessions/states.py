"""A console's state as named fields: a group for each chip, and an attribute for each of its parts."""

from collections.abc import Mapping
from typing import Any

import h5py
import numpy as np

from core.vcs.console.rules import Rules, Tally
from core.vcs.console.state import State, fits_cartridge, state_size
from core.vcs.console.wiring import screen_height
from core.vcs.hardware.frame import INSTRUCTIONS_PER_STEP
from core.vcs.hardware.machine import STATE, WIDTH
from core.vcs.rom.rom import Rom, with_patch
from sessions.fields import member, read_as, read_field, version_of, write_array, write_field
from sessions.formats import FIELDS, VERSION, live_fields, live_name, stored_names
from sessions.patches import read_patch, stored_patch

# What a sound state keeps within, where a field's type would allow more.
LIMITS = {
    **dict.fromkeys(("a", "x", "y", "sp", "bus"), (0, 0xFF)),
    **dict.fromkeys(("registers", "swacnt", "switches", "swcha", "triggers"), (0, 0xFF)),
    **dict.fromkeys(("top", "bottom", "flag", "random"), (0, 0xFF)),
    **dict.fromkeys(("carry", "overflow", "decimal", "interrupt", "page"), (0, 1)),
    **dict.fromkeys(("cycle", "drawn_to", "line_end"), (0, 1 << 40)),
    "pc": (0, 0xFFFF),
    "left": (0, INSTRUCTIONS_PER_STEP),
    "painted_x": (0, WIDTH),
    "timer_shift": (0, 10),
    "music_fraction": (0, 1),
}
_MOST_DRAWS = 1 << 24
_MOST_RESETS = 1 << 14  # Each draws a word for every byte of the cartridge's RAM.


def write_state(group: h5py.Group, state: State, rom: Rom) -> None:
    tally = state.tally
    group.attrs.update(tv_format=state.tv_format, frame=state.frame, score=state.score)
    group.attrs.update(random_draws=state.random_draws)
    if state.jitter_draws:
        group.attrs.update(jitter_draws=state.jitter_draws)
    if state.patch:
        write_field(group, "patch", stored_patch(state.patch))
    group.attrs.update(reward=tally.reward, lives=tally.lives, game_over=tally.game_over)
    write_field(group, "rule_memory", dict(zip(Rules(rom.game).memory_names, tally.memory, strict=True)))
    write_array(group, "frame_buffers", state.buffers)
    if extra_ram := state.chip_bytes[STATE.itemsize :]:
        write_array(group, "extra_ram", np.frombuffer(extra_ram, np.uint8))
    _write_chips(group.create_group("chips"), "chips", state.chips)


def read_state(group: h5py.Group, rom: Rom) -> State:
    """Raises `ValueError` or `LookupError` for a state that no console could have been in."""
    tv_format, memory = read_as(str, group, "tv_format"), read_as(Mapping[str, int], group, "rule_memory")
    frame, score, draws, reward, lives = (
        read_as(int, group, name) for name in ("frame", "score", "random_draws", "reward", "lives")
    )
    jitter_draws, extra = read_as(int, group, "jitter_draws", 0), state_size(rom) - STATE.itemsize
    drawable = 0 <= draws <= _MOST_DRAWS + _MOST_RESETS * extra and 0 <= jitter_draws <= _MOST_DRAWS
    if tv_format not in ("NTSC", "PAL") or not drawable:
        raise ValueError(f"{group.name} has an impossible TV format or count of random draws")
    buffers = member(group, "frame_buffers")
    if buffers.shape != (2, screen_height(rom, tv_format), WIDTH) or buffers.dtype != np.uint8:
        raise ValueError(f"{buffers.name} is not two screens of this game")
    chips = np.zeros(1, STATE)
    _fill(chips, _read_chips(member(group, "chips"), "chips", version_of(group)), f"{group.name}/chips")
    chip_bytes = chips.tobytes() + _extra_ram(group, extra)
    remembered = tuple(memory.get(name, initial) for name, initial in rom.game.memory)
    tally = Tally(reward, lives, read_as(bool, group, "game_over"), remembered)
    machine, variation = (chip_bytes, buffers[()].tobytes()), (rom.game.mode, rom.game.difficulty)
    md5, patch = rom.original.md5, with_patch(rom, read_patch(read_field(group, "patch", ()), rom)).patch
    state = State(md5, tv_format, frame, score, tally, draws, *machine, *variation, jitter_draws, patch)
    if not fits_cartridge(state, rom):
        raise ValueError(f"{group.name} has switched to a bank that the cartridge lacks")
    return state


def _extra_ram(group: h5py.Group, size: int) -> bytes:
    if not size:
        return b""
    cells = member(group, "extra_ram")
    if not isinstance(cells, h5py.Dataset) or cells.shape != (size,) or cells.dtype != np.uint8:
        raise ValueError(f"{cells.name} is not the RAM of this cartridge")
    return bytes(cells[()].tobytes())


def _write_chips(group: h5py.Group, kind: str, record: np.ndarray) -> None:
    for name in stored_names(kind):
        part = record[live_name(kind, name)]
        if name in FIELDS[VERSION]:
            _write_chips(group.create_group(name), name, part)
        else:
            group.attrs[name] = part[0]


def _read_chips(group: h5py.Group, kind: str, version: int) -> dict[str, Any]:
    def read(name: str) -> Any:
        if name in FIELDS[version]:
            return _read_chips(member(group, name), name, version)
        return np.asarray(read_field(group, name))

    return live_fields(kind, {name: read(name) for name in stored_names(kind, version)}, version)


def _fill(record: np.ndarray, fields: Mapping[str, Any], place: str) -> None:
    for name, value in fields.items():
        if record[name].dtype.names:
            _fill(record[name], value, f"{place}/{name}")
            continue
        if np.shape(value) != record[name].shape[1:]:
            raise ValueError(f"{place}/{name} has the shape {np.shape(value)}")
        with np.errstate(invalid="ignore"):  # What does not fit shows below.
            record[name] = value
        low, high = LIMITS.get(name, (-np.inf, np.inf))
        if not np.all((record[name] == value) & (low <= value) & (value <= high)):
            raise ValueError(f"{place}/{name} is out of range")
