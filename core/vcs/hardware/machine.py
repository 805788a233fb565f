"""The whole console as one record.

`STATE` is the part that changes as a program runs, and comes first in `MACHINE`, so that a branch point
is one short copy. Fields are signed, since numba turns a mix of signed and unsigned integers into floats.
Times are CPU cycles since the start of this frame's first scanline; a colour clock is a third of a cycle.
"""

import numpy as np

RAM_SIZE = 128
WIDTH = 160
MAX_HEIGHT = 256
MAX_ROM = 0x80000
MAX_CARTRIDGE_RAM = 0x8000
SUPERCHIP_SIZE = 128
MOST_SWITCHES = 65
CYCLES_PER_LINE = 76
CLOCKS_PER_LINE = 228
HBLANK = 68
NEVER = 1 << 30
MAX_SAMPLES = 6144  # In a step: a whole frame, and then the limit of instructions at 8 cycles each.

# Signs that a program has derailed, in `faults`.
JAMMED = 1
LEFT_CARTRIDGE = 2  # An opcode came from RAM or from a chip.
RAN_BRK = 4
RAN_UNDOCUMENTED = 8
STALLED = 16  # The latest step did not end with VSYNC.

# How much is drawn, in `detail`. The program cannot tell the difference.
COLLISIONS, PIXELS, OBJECTS = range(3)

# In `read_first` and `written`, RAM's cells are followed by the TIA's registers.
TIA_USE = RAM_SIZE
PORTS_USED = TIA_USE + 62  # In `read_first`: 1 if the controllers have mattered.
SHOWN = TIA_USE + 63  # In `read_first`: a bit for each object whose shape has mattered.


def _record(*fields: tuple) -> np.dtype:
    return np.dtype(list(fields), align=True)


CPU = _record(
    *((name, "i8") for name in ("a", "x", "y", "sp", "pc", "carry", "overflow", "decimal", "interrupt")),
    ("nz", "i8"),  # The last result: Z if its low byte is 0, N if bit 7 or 8 is set.
    ("cycle", "i8"),
    ("bus", "i8"),  # The last byte read or written.
    ("left", "i8"),  # Instructions that this step may still run.
)

TIA = _record(
    ("registers", "i2", 64),  # Indexed by `registers.py`.
    ("hidden", "i1", 2),  # A player's first copy is hidden for the rest of the line after most resets.
    ("reflected", "?"),  # CTRLPF bit 0, as latched.
    ("blank_pending", "?"),  # HMOVE's black bar is still to be drawn.
    ("unfinished", "?"),
    ("greyed", "?"),
    ("starfield", "?"),
    ("star_phase", "i1"),
    ("star_shape", "i1"),  # The phase that shapes missile 0 on this line.
    ("page", "i1"),  # Which of the two frame buffers is being drawn.
    ("colour_loss", "i1"),  # Bit 0 of every colour.
    ("collisions", "i4"),  # Two bits for each collision register.
    ("vsync_due", "i4"),
    ("hmove_at", "i4"),
    ("dump_released_at", "i4"),
    ("frame_began_at", "i4"),
    ("line_count", "i4"),  # Scanlines in the last finished frame.
    ("drawn_to", "i4"),  # The colour clock up to which the registers have taken effect.
    ("line_end", "i4"),  # The colour clock at which the row being drawn ends.
    ("row", "i4"),
    ("painted_x", "i4"),  # Pixels from here to `drawn_to` are pending; see `beam.py`.
    # What the registers amount to, kept up to date by `tia.py`.
    ("shapes", "i4", 5),
    ("active", "i4"),
    ("playfield", "i8"),
)

RIOT = _record(
    ("timer_set_at", "i8"),
    ("timer", "i4"),
    ("timer_shift", "i4"),  # The interval is 2 to this power.
    ("timer_late", "i4"),  # How many cycles late the first read after expiry came, or 0.
    ("swacnt", "i2"),
    ("switches", "i2"),  # SWCHB.
)

CONTROLLERS = _record(
    ("paddles", "i4", 4),  # Resistances; negative where no paddle is plugged in.
    ("swcha", "i2"),
    ("triggers", "i2", 2),  # INPT4 and INPT5 in bit 7; see `press`.
)

DPC = _record(
    ("music_at", "i8"),
    ("music_fraction", "f8"),
    *((name, "i2", 8) for name in ("top", "bottom", "counter", "flag")),
    ("music_mode", "i1", 8),
    ("random", "i2"),
)

CARTRIDGE = _record(
    ("segments", "i4", 12),  # The ROM offset behind each 1 KB of address space; see `rom_offset`.
    ("first_cells", "i2", 2),  # Of its RAM, in each window; negative while ROM is there.
    ("ram", "u1", SUPERCHIP_SIZE),
    ("dpc", DPC),
)

_STATE_FIELDS = (
    ("cpu", CPU),
    ("ram", "u1", RAM_SIZE),
    ("clamped", "i1", RAM_SIZE),
    ("tia", TIA),
    ("riot", RIOT),
    ("controllers", CONTROLLERS),
    ("cartridge", CARTRIDGE),
    ("mid_step", "?"),
    ("jammed", "?"),
    ("faults", "i8"),  # Last and wide, so that STATE ends with no padding.
)
STATE = _record(*_STATE_FIELDS)

# What is fixed once a cartridge is plugged in and the TV is tuned.
WIRING = _record(
    ("window_start", "i4"),  # In colour clocks.
    ("window_end", "i4"),
    ("first_line", "i4"),
    ("height", "i4"),
    ("overflow_at", "i4"),
    ("pal", "?"),
    ("hmove_blanks", "?"),
    ("ports", "i1", 2),  # The kind of controller in each; see `controllers.py`.
    ("seats", "i1", 4),  # For each player, twice the port plus the paddle of its pair; negative for nobody.
    ("swap_ports", "?"),  # Whether the first player is on the right.
    ("player_paddle", "i1"),  # The first player's; negative for any other controller.
    ("lasting_lines", "i2"),  # The bits of SWCHA that outlast a frame: a wheel's code and a keypad's rows.
    ("keypad_lines", "i2"),
    ("paddle_min", "i4"),
    ("paddle_max", "i4"),
)

# See `tia/sound.py`.
SOUND = _record(
    ("on", "?"),
    ("first", "i8"),  # The beat of the sound clock at which this step began.
    ("count", "i8"),  # Its samples so far.
    ("dividers", "i8", 2),  # Each channel's beats since its last tick.
    ("shifters", "i8", 2),
    ("levels", "u1", MAX_SAMPLES),  # Channel 0 in the low four bits, and channel 1 in the high.
)

# What is fixed by a cartridge's scheme; see `Layout` in `core.vcs.rom.schemes`.
BOARD = _record(
    ("rom_size", "i4"),
    ("ram_size", "i4"),
    *((name, "i4", 2) for name in ("write_port", "read_port", "window_size", "read_size")),
    ("listens", "?"),  # Whether it has hot spots outside the cartridge's addresses.
    *((name, "?") for name in ("latch", "dpc", "writes_switch")),
)

# It has room for the largest cartridge, but only the part in use is ever filled or copied; see `wiring.py`.
MACHINE = _record(
    *_STATE_FIELDS,
    ("extra_ram", "u1", MAX_CARTRIDGE_RAM - SUPERCHIP_SIZE),  # Follows STATE, as in a saved `State`.
    ("board", BOARD),
    ("wiring", WIRING),
    ("detail", "i4"),
    ("pause_at", "i8"),  # See `run_until`.
    # For each cell or register, since these were zeroed: 1 if it was read before any write; 1 if written.
    ("read_first", "i1", TIA_USE + 64),
    ("written", "i1", TIA_USE + 64),
    ("plain", "u1", 0x1000),  # How many bytes from each cartridge address on are plain, consecutive ROM.
    ("plain_code", "u1", 0x1000),  # The same while no RAM hides the ROM, by the offset's low 12 bits.
    ("hot_spots", "u1", 0x2000),  # See `cartridge.py`.
    ("switches", "i4", (MOST_SWITCHES, 6)),  # What a hot spot puts in the four segments and the two windows.
    ("frames", "u1", (2, MAX_HEIGHT, WIDTH)),
    ("objects", "u1", (MAX_HEIGHT, WIDTH)),  # See `painter.py`.
    ("sound", SOUND),
    ("rom", "u1", MAX_ROM + 8),
    ("handlers", "u1", 2 * MAX_ROM + 8),  # See `decoding.py`, and `UNDER_RAM`.
    ("rom_read", "i1", MAX_ROM),  # 1 for each byte that went over the bus; see `decoding.watch`.
)
