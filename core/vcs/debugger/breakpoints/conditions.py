"""The conditions of breakpoints and watchpoints, such as `ball_x > $80 and scanline < 40`.

They are `expressions` that also know the registers and the beam, and are tested on many instructions at once.
"""

from typing import Any, NamedTuple

import numpy as np

from core.support.errors import WorkbenchError, unknown_name
from core.vcs.debugger.addresses import HARDWARE_ADDRESSES, READ_NAMES, is_number, is_ram
from core.vcs.debugger.chips import FLAGS
from core.vcs.debugger.expressions import Expression, Term
from core.vcs.debugger.frame_trace import FrameTrace
from core.vcs.debugger.names import Names
from core.vcs.debugger.timer import timer_values
from core.vcs.hardware.machine import CYCLES_PER_LINE, RAM_SIZE
from core.vcs.hardware.registers import KEPT_BITS


class Candidates(NamedTuple):
    """The instructions to test, with the byte that each read or wrote, and which hit each would be."""

    trace: FrameTrace
    rows: np.ndarray
    values: np.ndarray | None = None
    hits: np.ndarray | None = None

    def only(self, chosen: np.ndarray) -> "Candidates":
        values, hits = (None if each is None else each[chosen] for each in (self.values, self.hits))
        return Candidates(self.trace, self.rows[chosen], values, hits)

    def cells(self, indices: Any) -> np.ndarray:
        if not np.ndim(indices):
            return np.asarray(self.trace.cell_values(int(indices))[self.rows])
        return self.trace.ram_at(self.rows, indices)


def _column(name: str, shift: int = 0, mask: int = 0xFFFF) -> Term:
    return lambda at: (at.trace.rows[name][at.rows].astype(np.int64) >> shift) & mask


_VARIABLES: dict[str, Term] = {
    **{name: _column(name) for name in ("a", "x", "y", "sp", "pc", "status")},
    **{flag.lower(): _column("status", bit.bit_length() - 1, 1) for flag, bit in reversed(FLAGS.items())},
    "p": _column("status"),
    "frame": lambda at: at.trace.frame,
    "scanline": lambda at: at.trace.scanlines[at.rows].astype(np.int64),
    "cycle": lambda at: at.trace.rows["cycle"][at.rows].astype(np.int64) % CYCLES_PER_LINE,
    "value": lambda at: at.values,
}
_YIELDING: dict[str, Term] = {
    "bank": lambda at: at.trace.banks[at.rows].astype(np.int64),
    "clock": lambda at: 3 * _VARIABLES["cycle"](at),
    "since_wsync": lambda at: at.trace.since_wsync[at.rows],
    "scanlines": lambda at: at.trace.line_count,
    "hits": lambda at: at.hits,
}
"""A program may well have a `bank` of its own, and that comes first. `_bank` is always this one."""


class Condition(Expression):
    """Registers and cells have the values from before the instruction; `value` is the byte read or written.

    `hits` counts the times that the rest of the condition has held, so `x == 0 and hits == 3` is the third
    time that x is 0. `rest` is that part, if there is any.
    """

    noun = "condition"

    def __init__(self, text: str, names: Names, has_value: bool = False) -> None:
        self._names, self._has_value = names, has_value
        super().__init__(text)
        self.counts_hits = "_hits" in self._tokens
        self.rest: Condition | None = self
        if self.counts_hits:
            parts = [" ".join(part) for part in _conjuncts(self._tokens) if "_hits" not in part]
            self.rest = Condition(" and ".join(parts), names, has_value) if parts else None

    def values(self, candidates: Candidates) -> np.ndarray:
        """Its value for each candidate."""
        return np.broadcast_to(self._term(candidates), candidates.rows.shape)

    def holds(self, candidates: Candidates) -> np.ndarray:
        """A truth value for each candidate."""
        return np.asarray(self.values(candidates) != 0) if len(candidates.rows) else np.zeros(0, bool)

    def _cell_called(self, name: str) -> int | None:
        address = None if is_number(name) else self._names.look_up(name)
        is_cell = address is not None and is_ram(address) and self._names.constant(name) is None
        return (address or 0) % RAM_SIZE if is_cell else None

    def _cell_numbered(self, token: str) -> int:
        return self._names.cell(token)

    def _variable(self, name: str) -> Term | None:
        word = name.lower()
        if word == "value" and not self._has_value:
            raise WorkbenchError("Only the condition of a watchpoint has a 'value'.")
        if word.removeprefix("_") in _YIELDING and (word[0] == "_" or not self._is_taken(name)):
            word = word.removeprefix("_")
            at = self._next - (self._tokens[self._next - 1] == name)
            self._tokens[at] = f"_{word}"
            return _YIELDING[word]
        return _VARIABLES.get(word)

    def _is_taken(self, name: str) -> bool:
        return self._names.look_up(name) is not None or self._names.constant(name) is not None

    def _other(self, name: str) -> Term:
        if (number := self._names.constant(name)) is None:
            number = self._names.look_up(name)
            if number is None:
                known = [*_VARIABLES, *_YIELDING, *self._names.all()]
                raise unknown_name("register, cell or symbol", name, known)
            if HARDWARE_ADDRESSES.get(name.upper()) == number:
                return _register(name.upper(), number)
        self._rewrite(str(number))
        return lambda _: number


def _register(name: str, address: int) -> Term:
    if address in KEPT_BITS:
        return lambda at: at.trace.register_values(address)[at.rows]
    if name in ("INTIM", "TIMINT"):
        return lambda at: timer_values(at.trace, name == "TIMINT")[at.rows]
    if address in READ_NAMES:
        return lambda at: at.trace.port_values(address)[at.rows]
    raise WorkbenchError(f"A condition cannot read {name}; set a watchpoint on it and test 'value'.")


def _conjuncts(tokens: list[str]) -> list[list[str]]:
    """The parts that must all hold."""
    parts: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if not depth and token.lower() in ("or", "||"):
            return [tokens]
        if not depth and token.lower() in ("and", "&&"):
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
