"""The names in exported files: those that people gave, in a form that dasm and Stella can read."""

import re
import unicodedata

from core.vcs.debugger.addresses import CARTRIDGE, HARDWARE_ADDRESSES, RAM_START
from core.vcs.debugger.annotation.program import Program
from core.vcs.debugger.names import Names

_LONGEST = 48


def cell_names(names: Names) -> dict[int, str]:
    """By RAM index, the user's own first. A variable's later bytes have none."""
    return names.own | {
        cell: name
        for cell, name in names.cells().items()
        if name != names.symbols.later_byte(RAM_START + cell, 0x1FFF)
    }


def rom_labels(program: Program, names: Names) -> dict[int, str]:
    """By offset, the user's own first."""
    labels, layout = {offset: label.name for offset, label in names.labels.items()}, program.layout
    for symbol, address in names.symbols.items():
        if address & CARTRIDGE and not layout.is_port(address):
            for bank in (
                [names.symbols.banks[symbol]] if symbol in names.symbols.banks else range(layout.count)
            ):
                offset = layout.offset(address, bank)
                if offset < layout.end and names.of_address(program.address_of(offset), bank=bank) == symbol:
                    labels.setdefault(offset, symbol)
    return labels


class Identifiers:
    """Gives each name once, whatever its case, since names are looked up without it.

    Args:
        also: Characters that may stay within a name, besides letters, digits and `_`.
    """

    def __init__(self, also: str = "") -> None:
        self._taken, self._others = {name.casefold() for name in HARDWARE_ADDRESSES}, rf"^\W+|[^\w{also}]+"

    def new(self, name: str) -> str:
        """Such as "_2nd_life" for "2nd life", or "score_2" if "score" has been given."""
        unaccented = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        base = re.sub(self._others, "_", unaccented, flags=re.ASCII)[:_LONGEST]
        identifier = base = f"_{base}" if base[:1].isdigit() else base
        copies = 1
        while identifier.casefold() in self._taken:
            identifier = f"{base}_{(copies := copies + 1)}"
        self._taken.add(identifier.casefold())
        return identifier
