"""What a player can do: ale-py's 18 actions, and the switches on the console."""

from enum import IntEnum, IntFlag


class Action(IntEnum):
    """A frame's input, numbered as in ale-py. With a paddle, left and right turn the knob."""

    NOOP = 0
    FIRE = 1
    UP = 2
    RIGHT = 3
    LEFT = 4
    DOWN = 5
    UPRIGHT = 6
    UPLEFT = 7
    DOWNRIGHT = 8
    DOWNLEFT = 9
    UPFIRE = 10
    RIGHTFIRE = 11
    LEFTFIRE = 12
    DOWNFIRE = 13
    UPRIGHTFIRE = 14
    UPLEFTFIRE = 15
    DOWNRIGHTFIRE = 16
    DOWNLEFTFIRE = 17


RESET_ACTION = 40
"""ale-py's number for the RESET switch. Only a game's starting actions press it; in play it is NOOP."""


class Switches(IntFlag):
    """The console's switches that are away from rest. Each value is the bit of SWCHB that it flips."""

    NONE = 0
    RESET = 0x01
    SELECT = 0x02
    BLACK_AND_WHITE = 0x08
    LEFT_DIFFICULTY_A = 0x40
    RIGHT_DIFFICULTY_A = 0x80


SWCHB_AT_REST = 0x3F
