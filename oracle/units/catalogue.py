"""Every unit, with its formula. The programs are in `resources/cartridges`.

Where it can be, the baseline is the middle of play's range, and all inputs lie equally far from it. Then
a method that takes its baselines from play, or that only watches, is asked the same question as the rest.
The idle input stands now first and now last, so that nothing is gained by favouring a place.
Unless a unit says otherwise, each input ranges from 0 to 31, and is explained at 28 against a baseline of 16.

To add a unit, copy a source, add its formula here, and run `make cartridges`, which needs dasm. Define
constants from 128 to 255 with `eqm`, or the debugger takes them for cells. `make units` remakes the shipped
matrix.
"""

from core.support.errors import unknown_name
from core.vcs.study.outputs import ObjectX
from oracle.units.unit import Unit

_WORTH = (10, 20, 14, 30, 16, 28, 18, 40)
_SPRITE_CENTRE = 3.5

UNITS = (
    Unit(
        "weighted_sum",
        "Recover the weights of a sum, one of them negative.",
        lambda heavy, light, against, idle: 64 + 3 * heavy + 2 * light - against,
    ),
    Unit(
        "conflict",
        "Credit both a signal and the veto that cancels it.",
        lambda signal, veto, other, idle: 64 + (0 if veto else 2 * signal) + other,
        values=(28, 1, 28, 28),
        baseline=(4, 0, 16, 16),
        highest=(31, 1, 31, 31),
    ),
    Unit(
        "pertinent_negative",
        "Credit an input that matters because it is 0.",
        lambda signal, guard, idle: 20 + 2 * signal + (0 if guard else 60),
        values=(28, 0, 28),
        baseline=(16, 1, 16),
        highest=(31, 1, 31),
    ),
    Unit(
        "shattered",
        "See past a sawtooth whose steep slope adds up to nothing.",
        lambda idle, trend, ripple: 4 * trend + 8 * (ripple % 4),
        values=(28, 28, 29),
        baseline=(16, 16, 17),
    ),
    Unit(
        "curve",
        "Tell a slope that points down from a contribution that went up.",
        lambda hill, line, idle: 2 * line + hill * (40 - hill) // 4,
        values=(26, 28, 28),
        baseline=(4, 16, 16),
    ),
    Unit(
        "categorical",
        "Share the credit between an amount and the category that picks its weight.",
        lambda idle, kind, amount, other: other + (1, 4, 0, 2)[kind] * amount,
        values=(28, 1, 28, 28),
        baseline=(16, 0, 16, 16),
        highest=(31, 3, 31, 31),
    ),
    Unit(
        "irrelevant",
        "Ignore an input that is large and busy, and one that is read and thrown away.",
        lambda signal, loud, masked: 40 + 2 * signal,
        values=(28, 224, 28),
        baseline=(16, 128, 16),
        highest=(31, 255, 31),
    ),
    Unit(
        "common_mode",
        "Ignore an input whose two paths cancel.",
        lambda plus, minus, hum: 128 + (plus + hum) - (minus + hum),
        values=(28, 4, 28),
    ),
    Unit(
        "boolean_and",
        "Give half each to two inputs that are both necessary.",
        lambda idle, left, right: 100 * bool(left and right),
        values=(1, 1, 1),
        baseline=(0, 0, 0),
        highest=(1, 1, 1),
    ),
    Unit(
        "boolean_or",
        "Give half each to two inputs that are both sufficient.",
        lambda left, right, idle: 100 * bool(left or right),
        values=(1, 1, 1),
        baseline=(0, 0, 0),
        highest=(1, 1, 1),
    ),
    Unit(
        "boolean_formula",
        "Weigh the two ways of making (left and right) or not brake true.",
        lambda left, right, brake, idle: 120 * bool((left and right) or not brake),
        values=(1, 1, 0, 1),
        baseline=(0, 0, 1, 0),
        highest=(1, 1, 1, 1),
    ),
    Unit(
        "foreground",
        "Name the bright patches of this picture, though any may be bright in play.",
        lambda patch0, patch1, patch2, patch3: sum(p for p in (patch0, patch1, patch2, patch3) if p >= 32),
        values=(10, 52, 44, 22),
        highest=(63, 63, 63, 63),
    ),
    Unit(
        "trigger",
        "Find the one rare value that overrides everything.",
        lambda idle, key, signal: 200 if key == 21 else 2 * signal,
        values=(28, 21, 28),
    ),
    Unit(
        "strobe",
        "Follow a position that reaches the screen only as the timing of a write.",
        lambda idle, coarse, fine: 20 + 2 * coarse + fine + _SPRITE_CENTRE,
        output=ObjectX("P0"),
    ),
    Unit(
        "backup",
        "Credit two inputs of which either can stand in for the other.",
        lambda primary, spare, other, idle: other + 4 * (primary or spare),
        baseline=(0, 0, 16, 16),
    ),
    Unit(
        "bystander",
        "Tell a cause from a copy of it that nothing uses.",
        lambda idle, cause, bystander: 4 * cause,
    ),
    Unit(
        "delay_chain",
        "Draw the three links of a chain, and no short cut.",
        lambda head, second, third, tail: head + second + third,
        horizon=2,
        edges=((0, 1), (1, 2), (2, 3)),
    ),
    Unit(
        "superposition",
        "Find three sparse features that are stored in two cells.",
        lambda east, north: 2 * min(east, north),
        values=(40, 24),
        baseline=(8, 16),
        highest=(63, 63),
        features=((1, 0), (0, 1), (1, 1)),
    ),
    Unit(
        "coalition",
        "Find the Shapley values of a game of three players.",
        lambda player1, player2, player3: _WORTH[bool(player1) + 2 * bool(player2) + 4 * bool(player3)],
        values=(1, 1, 1),
        baseline=(0, 0, 0),
        highest=(1, 1, 1),
    ),
)


def find_unit(id: str) -> Unit:
    """A `Unit` by its id or by the name of its cartridge: `wb.find_unit("backup")`, or "unit_backup"."""
    for unit in UNITS:
        if id in (unit.id, unit.cartridge):
            return unit
    raise unknown_name("unit", str(id), [unit.id for unit in UNITS])
