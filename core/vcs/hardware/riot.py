"""The RIOT's timer and ports. The timer is not ticked: its value is worked out when it is read."""

from numba import int64

from core.support.jit import Record, inline
from core.vcs.hardware.controllers import scan_keypads
from core.vcs.hardware.machine import PORTS_USED

_SHIFTS = (0, 3, 6, 10)


@inline
def read_riot(m: Record, address: int, cycle: int) -> int:
    riot = m.riot
    if (address & 7) == 0:
        m.read_first[PORTS_USED] = 1
    elif (address & 5) == 4 and not riot.timer_late and cycles_to_expiry(riot, cycle) < 0:
        riot.timer_late = 1 - cycles_to_expiry(riot, cycle)
    return peek_riot(m, address, cycle)


@inline
def peek_riot(m: Record, address: int, cycle: int) -> int:
    riot = m.riot
    if (address & 4) == 0:
        port, swcha = address & 3, m.controllers.swcha | (m.wiring.keypad_lines & ~riot.swacnt)
        return int64(swcha if port == 0 else riot.swacnt if port == 1 else riot.switches * (port == 2))
    remaining = cycles_to_expiry(riot, cycle)
    if address & 1:
        return 0x80 if remaining <= 0 and not riot.timer_late else 0
    count = (remaining - 1) >> riot.timer_shift
    if remaining < 0:
        # Once it has been read late, ale-py's timer falls at the programmed interval again.
        count += 1 - (riot.timer_late if riot.timer_late else 1 - remaining)
    return count & 0xFF


@inline
def cycles_to_expiry(riot: Record, cycle: int) -> int:
    return (riot.timer << riot.timer_shift) - (cycle - riot.timer_set_at - 1)


@inline
def write_riot(m: Record, address: int, value: int, cycle: int) -> None:
    """ale-py ignores writes to SWCHA. Here they reach the rows of a keypad, and no other controller."""
    riot, rows = m.riot, m.wiring.keypad_lines
    if (address & 0x14) == 0x14:
        load_timer(riot, value, _SHIFTS[address & 3], cycle)
    elif (address & 7) == 1:
        riot.swacnt = value
    elif (address & 7) == 0:
        m.controllers.swcha = (m.controllers.swcha & ~rows) | (value & rows)
    if rows:
        m.read_first[PORTS_USED] = 1
        scan_keypads(m)


@inline
def load_timer(riot: Record, value: int, shift: int, cycle: int) -> None:
    riot.timer = value
    riot.timer_shift = shift
    riot.timer_set_at = cycle
    riot.timer_late = 0
