"""The *places*: every register, flag and memory cell in which the console keeps a value, numbered."""

from core.vcs.hardware import registers as reg
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.study.causes import RAM_CAUSES, REGISTERS, GameCause

TIA = RAM_SIZE  # Cells come first, and then the TIA's 64 registers.
A, X, Y, SP, CARRY, OVERFLOW, NEGATIVE, ZERO = range(TIA + 64, TIA + 72)
JOYSTICK, PADDLE, SWITCHES, SWACNT, TIMER, DPC = range(ZERO + 1, ZERO + 7)
CLOCK = DPC + 1  # How far along its scanline the beam is.
DRAWN = CLOCK + 1  # For each of the six objects: all that has shaped it since collisions were cleared.
CARTRIDGE = DRAWN + 6  # From here on, those cells of the cartridge's RAM that a recording touches.
NOWHERE = -1

FLAGS = (CARRY, OVERFLOW, NEGATIVE, ZERO)

SHAPED_BY = (
    (reg.GRP0, reg.OLDGRP0, reg.VDELP0, reg.REFP0, reg.NUSIZ0, reg.POSP0),
    (reg.GRP1, reg.OLDGRP1, reg.VDELP1, reg.REFP1, reg.NUSIZ1, reg.POSP1),
    (reg.ENAM0, reg.RESMP0, reg.NUSIZ0, reg.POSM0),
    (reg.ENAM1, reg.RESMP1, reg.NUSIZ1, reg.POSM1),
    (reg.ENABL, reg.OLDENABL, reg.VDELBL, reg.CTRLPF, reg.POSBL),
    (reg.PF0, reg.PF1, reg.PF2, reg.CTRLPF),
)
"""The TIA registers that decide which pixels each object covers."""

TIA_CAUSES = tuple(GameCause("tia", register) for register in REGISTERS["tia"])

PLACES_OF: dict[GameCause, tuple[int, ...]] = {
    **{cause: (cause.index,) for cause in RAM_CAUSES},
    **{cause: (TIA + cause.index,) for cause in TIA_CAUSES},
    **{GameCause.cpu(name): (place,) for name, place in (("A", A), ("X", X), ("Y", Y), ("SP", SP))},
    GameCause.cpu("P"): FLAGS,
    GameCause.riot("INTIM"): (TIMER,),
    GameCause.riot("SWCHB"): (SWITCHES,),
    GameCause.riot("SWACNT"): (SWACNT,),
}
"""The places that each cause in the console sets."""
