import pytest

from core.vcs.console.actions import Action
from core.vcs.hardware.controllers import UNPLUGGED
from tests.core.vcs.hardware.rig import Rig, wait, write

CENTRE = 408_823


def lines(rig):
    """SWCHA, and bit 7 of INPT4 and of INPT5."""
    return rig.peek(0x280), rig.peek(0x0C) >> 7, rig.peek(0x0D) >> 7


def with_paddles(resistance, program="NOP", **properties):
    rig = Rig(program, controllers=("paddle", "joystick"), **properties)
    rig.machine["controllers"]["paddles"] = resistance, resistance, UNPLUGGED, UNPLUGGED
    return rig


@pytest.mark.parametrize("action", Action)
def test_a_joystick_pulls_its_lines_low(action):
    pressed = sum(1 << bit for bit, name in enumerate(["UP", "DOWN", "LEFT", "RIGHT"]) if name in action.name)
    trigger = int("FIRE" not in action.name)
    assert lines(Rig("NOP").play(action.value)) == (0xFF - 16 * pressed, trigger, 1)
    assert lines(Rig("NOP", swap_ports=True).play(action.value)) == (0xFF - pressed, 1, trigger)


@pytest.mark.parametrize(("swapped", "swcha"), [(False, 0x7F), (True, 0xBF)])
def test_a_paddles_button_is_on_swcha(swapped, swcha):
    assert lines(with_paddles(CENTRE, swap_paddles=swapped).play(Action.UPFIRE.value)) == (swcha, 1, 1)


@pytest.mark.parametrize(
    ("before", "action", "after"),
    [
        (CENTRE, Action.LEFT, CENTRE + 23_000),
        (CENTRE, Action.RIGHT, CENTRE - 23_000),
        (CENTRE, Action.UP, CENTRE),
        (30_000, Action.RIGHT, 27_450),
        (790_000, Action.LEFT, 790_196),
    ],
)
def test_a_paddle_turns_within_its_limits(before, action, after):
    paddles = with_paddles(before).play(action.value).machine["controllers"]["paddles"]
    assert paddles[0, :2].tolist() == [after, before]


def test_a_paddles_capacitor_charges_from_when_the_dump_is_released():
    """At the least resistance that takes 522 cycles."""

    def charged(cycles, vblank=0, port="INPT0"):
        program = f"{write(VBLANK=0x80)} | {write(VBLANK=vblank)} | {wait(cycles - 3)} | LDA {port}"
        return with_paddles(27_450, program).play().a >= 0x80

    assert [charged(522), charged(523)] == [False, True]
    assert not charged(600, vblank=0x80)
    assert not charged(600, port="INPT2")
