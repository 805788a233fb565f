"""The joysticks, paddles, driving wheels and keypads in the two ports.

All that the players do in a frame is one word. From bit 0 it has, for each of four players, one of ale-py's
18 actions; then for each a place to put the paddle's knob; then for each port a key of its keypad. A field
that is 0 does nothing, so the first player's action is a word by itself.
"""

import numpy as np
from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware.registers import VBLANK

JOYSTICK, PADDLES, WHEEL, KEYPAD = range(4)
PLAYERS, PORTS = 4, 2
ACTION_BITS, KNOB_BITS, KEY_BITS = 5, 8, 4
FIRST_KNOB_BIT = PLAYERS * ACTION_BITS
FIRST_KEY_BIT = FIRST_KNOB_BIT + PLAYERS * KNOB_BITS

UP, DOWN, LEFT, RIGHT, FIRE = 1, 2, 4, 8, 16
_DIRECTIONS = (UP, RIGHT, LEFT, DOWN, UP | RIGHT, UP | LEFT, DOWN | RIGHT, DOWN | LEFT)
BUTTONS = np.array([0, FIRE, *_DIRECTIONS, *(direction | FIRE for direction in _DIRECTIONS)], np.int64)

PADDLE_STEP = 23_000
PADDLE_MIN = 27_450
LAST_KNOB = 255
UNPLUGGED = -1

# A wheel's next code, by its present one.
_CLOCKWISE, _ANTICLOCKWISE = (2, 0, 3, 1), (1, 3, 0, 2)


@noinline
def press(m: Record, word: int) -> None:
    """Set the input lines for the coming frame. All of them are low when pressed.

    A wheel's code, and what the program last wrote to a keypad's rows, stay in `swcha`. The key that is down
    is kept below bit 7 of its port's trigger.
    """
    controllers, wiring = m.controllers, m.wiring
    lines = int64(controllers.swcha) | (wiring.lasting_lines ^ 0xFF)
    controllers.triggers[0] = controllers.triggers[1] = 0x80
    for player in range(PLAYERS):
        seat = int64(wiring.seats[player])
        if seat < 0:
            break
        action = (word >> (ACTION_BITS * player)) & ((1 << ACTION_BITS) - 1)
        buttons = BUTTONS[action] if action < len(BUTTONS) else 0
        port = (seat >> 1) & 1
        kind, shift = wiring.ports[port], 4 - 4 * port
        if kind == PADDLES:
            knob = (word >> (FIRST_KNOB_BIT + KNOB_BITS * player)) & LAST_KNOB
            if player == 0 or knob or buttons & (LEFT | RIGHT):  # Idle ones may rest beyond their range.
                _turn_paddle(m, seat & 3, knob, buttons)
            lines &= ~((8 >> (seat & 1) if buttons & FIRE else 0) << shift)
        elif kind == KEYPAD:
            controllers.triggers[port] |= (word >> (FIRST_KEY_BIT + KEY_BITS * port)) & 15
        else:
            if buttons & FIRE:
                controllers.triggers[port] = 0
            if kind == JOYSTICK:
                lines &= ~((buttons & 15) << shift)
            elif buttons & (LEFT | RIGHT):
                code = (lines >> shift) & 3
                lines ^= (code ^ (_CLOCKWISE[code] if buttons & RIGHT else _ANTICLOCKWISE[code])) << shift
    controllers.swcha = lines
    if wiring.keypad_lines:
        scan_keypads(m)


@inline
def _turn_paddle(m: Record, paddle: int, knob: int, buttons: int) -> None:
    """The knob is put in its place, if it is given one, and then turned. Clockwise lowers the resistance."""
    low, high = m.wiring.paddle_min, m.wiring.paddle_max
    resistance = int64(m.controllers.paddles[paddle])
    if knob:
        resistance = low + int64(high - low) * (LAST_KNOB - knob) // (LAST_KNOB - 1)
    turn = PADDLE_STEP if buttons & LEFT else -PADDLE_STEP if buttons & RIGHT else 0
    m.controllers.paddles[paddle] = min(max(resistance + turn, low), high)


@noinline
def scan_keypads(m: Record) -> None:
    """A key pulls its column low while the program drives its row low. Keys count from 1, row by row."""
    controllers = m.controllers
    low_rows = int64(m.riot.swacnt) & ~int64(controllers.swcha)
    for port in range(PORTS):
        if m.wiring.ports[port] == KEYPAD:
            key = int64(controllers.triggers[port]) & 15
            pulled = 0 < key <= 12 and (low_rows >> (4 - 4 * port + (key - 1) // 3)) & 1 == 1
            column = (key - 1) % 3 if pulled else -1
            controllers.paddles[2 * port] = UNPLUGGED if column == 0 else 0
            controllers.paddles[2 * port + 1] = UNPLUGGED if column == 1 else 0
            controllers.triggers[port] = key | (0 if column == 2 else 0x80)


@inline
def paddle_input(m: Record, paddle: int, cycle: int) -> int:
    """INPT0 to INPT3: bit 7 rises once the paddle's capacitor has charged."""
    resistance = m.controllers.paddles[paddle & 3]
    if resistance == 0:
        return 0x80
    if resistance == UNPLUGGED or m.tia.registers[VBLANK] & 0x80:
        return 0
    charged_at = m.tia.dump_released_at + 1904 * resistance // 100_000
    # In ale-py, a capacitor that was full before this frame began reads as empty.
    return 0x80 if m.tia.frame_began_at <= charged_at < cycle else 0
