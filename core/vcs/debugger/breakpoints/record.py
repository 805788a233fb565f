"""One breakpoint or watchpoint, as the plain data that a session stores."""

from dataclasses import dataclass, field
from functools import partial

from core.support.errors import WorkbenchError
from core.vcs.debugger.addresses import (
    READ_NAMES,
    WRITE_NAMES,
)
from core.vcs.debugger.breakpoints.conditions import Condition
from core.vcs.debugger.names import Names

WATCHPOINTS = {"read": [False], "write": [True], "access": [False, True]}
"""For each kind of watchpoint, whether the accesses that it looks at are writes."""
KINDS = ("execute", *WATCHPOINTS, "condition", "scanlines")
PLACELESS = ("condition", "scanlines")
NOWHERE = 0
"""The address of a breakpoint on a source line that is no longer there."""


@dataclass(frozen=True)
class Breakpoint:
    """A reason to stop.

    "execute" stops before the instruction at `address`, in `bank` or in any. The watchpoints "read",
    "write" and "access" stop after the instruction, and have a `bank` if they watch a label in ROM.
    "condition" stops wherever its condition becomes true, and "scanlines" before the last instruction of a
    frame that has another number of scanlines than the one before.
    """

    kind: str
    address: int | None = None
    bank: int | None = None
    condition: str = ""
    enabled: bool = True
    resolved: str = ""
    """The condition without names, which is what is tested, so renaming a cell does not break it."""
    log: str = ""
    """Expressions, with commas between them. If there are any, it logs their values and does not stop."""
    resolved_log: str = ""
    file: str = ""
    line: int = 0
    """With `file`, the source line that it is on. `address` is then one of the places of that line's code."""
    context: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The code around that line, by which it is found again after a rebuild."""
    since: tuple[int, int] | None = field(default=None, compare=False, repr=False)
    """The position from which its hits count; by default that at which it is added."""


def parse_breakpoint(point: Breakpoint, names: Names) -> tuple[Condition | None, list[Condition]]:
    """Its condition, if it has one, and the expressions that it logs."""
    parse = partial(Condition, names=names, has_value=point.kind in WATCHPOINTS)
    text, logged = point.resolved or point.condition.strip(), comma_list(point.resolved_log or point.log)
    if len(logged) != len(comma_list(point.log)):
        raise WorkbenchError("A breakpoint's logged expressions do not match their resolved forms.")
    return parse(text) if text or point.kind == "condition" else None, list(map(parse, logged))


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def only_goes_the_other_way(address: int, write: bool) -> bool:
    this_way, other_way = (WRITE_NAMES, READ_NAMES) if write else (READ_NAMES, WRITE_NAMES)
    return address in other_way and address not in this_way
