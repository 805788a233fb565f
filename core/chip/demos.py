"""Small netlists of our own, whose mechanism is known. They need no download."""

from functools import cache
from itertools import count

import numpy as np

from core.chip.netlist import CLOCK, LAYERS, DiePolygon, Netlist
from core.support.errors import unknown_name

BITS = 4
_PITCH, _HALF_WIDTH = 100, 16
_GROUND, _SUPPLY = "vss", "vcc"


class _Draft:
    """NMOS logic. On the die each node is a metal track, and each transistor has a column."""

    def __init__(self, *inputs: str) -> None:
        self._inputs, self._pulled_up, self._fresh = inputs, set[str](), count()
        self._transistors: list[tuple[str, str, str]] = []

    def nor(self, *inputs: str, name: str = "") -> str:
        name = name or f"n{next(self._fresh)}"
        self._pulled_up.add(name)
        self._transistors += [(gate, name, _GROUND) for gate in inputs]
        return name

    def xor(self, one: str, other: str, name: str, both: str) -> str:
        """`both` names the AND that it makes on the way."""
        self.nor(self.nor(one), self.nor(other), name=both)
        return self.nor(self.nor(one, other), both, name=name)

    def switch(self, gate: str, source: str, name: str) -> str:
        """A node that follows `source` while `gate` is high, and otherwise keeps its charge."""
        self._transistors.append((gate, source, name))
        return name

    def netlist(self, title: str, outputs: list[str]) -> Netlist:
        used = [_GROUND, *self._inputs, *(node for each in self._transistors for node in each), _SUPPLY]
        names = {name: node for node, name in enumerate(dict.fromkeys(used))}
        wiring = np.array([[names[node] for node in each] for each in self._transistors])
        pulled_up = np.array([name in self._pulled_up for name in names])
        centres = _PITCH * np.column_stack([np.arange(len(wiring)) + 1, wiring[:, 0] + 1])
        boxes = (centres.repeat(2, axis=1) + 2 * _HALF_WIDTH * np.array([-1, 1, -1, 1])).astype(np.int32)
        polygons = []
        for name, node in names.items():
            columns = np.flatnonzero((wiring == node).any(axis=1))
            left = -1 if name in (_GROUND, _SUPPLY, *self._inputs) else columns.min()
            right = len(wiring) if name in (_GROUND, _SUPPLY, *outputs) else columns.max(initial=0)
            polygons.append(_strip(node, "metal", (left, right), (node, node)))
        for column, (gate, *ends) in enumerate(wiring.tolist()):
            for end, shift in zip(ends, (-0.18, 0.18), strict=True):
                layer = "grounded diffusion" if end == names[_GROUND] else "switched diffusion"
                polygons.append(_strip(end, layer, (column + shift,) * 2, (gate, end)))
        gates, channels = wiring[:, 0], wiring[:, 1:]
        return Netlist(
            title, gates, channels, pulled_up, names, self._inputs, (*outputs,), boxes, (*polygons,)
        )


def _strip(node: int, layer: str, columns: tuple[float, float], tracks: tuple[int, int]) -> DiePolygon:
    (left, right), (low, high) = _PITCH * (np.sort([columns, tracks]) + 1) + [-_HALF_WIDTH, _HALF_WIDTH]
    corners = np.array([(left, low), (right, low), (right, high), (left, high)])
    return DiePolygon(node, LAYERS.index(layer), corners.round().astype(np.int32))


def _bus(name: str, bits: int = BITS) -> list[str]:
    return [f"{name}{bit}" for bit in range(bits)]


def _adder() -> Netlist:
    draft = _Draft(CLOCK, *_bus("a"), *_bus("b"))
    draft.xor("a0", "b0", "sum0", both="carry1")
    for bit in range(1, BITS):
        half = draft.xor(f"a{bit}", f"b{bit}", f"half{bit}", both=f"generate{bit}")
        draft.xor(half, f"carry{bit}", f"sum{bit}", both=f"ripple{bit}")
        carry = f"carry{bit + 1}" if bit + 1 < BITS else f"sum{BITS}"
        draft.nor(draft.nor(f"generate{bit}", f"ripple{bit}"), name=carry)
    return draft.netlist("adder", _bus("sum", BITS + 1))


def _latch() -> Netlist:
    draft = _Draft(CLOCK, "d")
    draft.nor(draft.switch(CLOCK, draft.nor("d", name="notd"), "stored"), name="q")
    return draft.netlist("latch", ["q"])


def _counter() -> Netlist:
    draft = _Draft(CLOCK, "clear")
    other_phase = draft.nor(CLOCK, name="notclk")
    for bit in range(BITS):
        if bit == 0:
            unchanged = "q0"
        else:
            carry = "q0" if bit == 1 else f"carry{bit}"
            unchanged = draft.nor(draft.xor(f"q{bit}", carry, f"sum{bit}", both=f"carry{bit + 1}"))
        master = draft.switch(other_phase, draft.nor(unchanged, "clear", name=f"next{bit}"), f"master{bit}")
        draft.nor(draft.switch(CLOCK, draft.nor(master), f"slave{bit}"), name=f"q{bit}")
    return draft.netlist("counter", _bus("q"))


DEMOS = {"adder": _adder, "latch": _latch, "counter": _counter}


def demo_netlist(name: str) -> Netlist:
    """A small `Netlist` of our own, as in `wb.demo_netlist("counter")`.

    Args:
        name: "adder" puts `a` + `b`, of four bits each, on `sum`. "latch" lets `q` follow `d` while the clock
            is high. "counter" adds 1 to the four bits of `q` as the clock rises; `clear` zeroes them.
    """
    if not isinstance(name, str) or name not in DEMOS:
        raise unknown_name("small netlist", name, DEMOS)
    return _built(name)


@cache
def _built(name: str) -> Netlist:
    return DEMOS[name]()
