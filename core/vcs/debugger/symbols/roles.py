"""What a symbol file leaves unsaid: whether a name is a variable's or a constant's, and a label's bank.

Both are taken from the ROM's reachable code and from 30 frames of play:

- A name from $80 to $FF is a variable if instructions use its value as an address, and a constant if they use
  it only as an immediate. Where that leaves doubt, the file's use of capitals decides.
- Of a cell's names, batari Basic's own, such as `a` and `var0`, give way to the author's `dim`.
- A bank's origin, the address that it was assembled at, is the one whose labels lie where its code alone
  jumps and reads. Among banks of one origin, a label goes to the only one whose code fits it, or that jumps
  to it. Failing that, its bank is unknown, and it labels no line and no stop.
- A bank-switching stub that every bank holds, a hot spot and the cartridge's RAM have their names in every
  bank.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from core.vcs.debugger.addresses import CARTRIDGE, HARDWARE_ADDRESSES, RAM_START, is_ram
from core.vcs.debugger.symbols.banks import Banks
from core.vcs.debugger.symbols.files import Symbol
from core.vcs.debugger.symbols.usage import Usage
from core.vcs.rom.rom import Rom

# batari Basic's names for the cells that it leaves to the author, and for those of its kernel.
_SPARE_CELL = re.compile(r"[a-zA-Z]|(var|aux|stack)\d+|playfield(base)?")
_KERNEL_CELL = re.compile(
    r"(player\d|missile\d|ball|object)(x|y|height|color\w*|pointer\w*)|temp\d|rand|score(color|pointers)?"
    r"|(current)?paddle|playfieldpos|pf(score\w+|\w+table)|life(pointer|color)|lives|statusbarlength"
)


def with_roles(symbols: list[Symbol], rom: Rom | None) -> list[Symbol]:
    """The symbols with `is_address` and `bank` settled as far as can be, the best for an address first."""
    labels = [symbol for symbol in symbols if symbol.value & CARTRIDGE]
    usage = Usage(rom, [label.value for label in labels])
    cells = _Cells(symbols, usage)
    banks = Banks(labels, usage, rom) if rom and rom.available else None

    def settled(symbol: Symbol) -> Symbol:
        if is_ram(symbol.value) and symbol.is_address is None:
            return replace(symbol, is_address=cells.is_variable(symbol))
        return banks.placed(symbol) if banks and symbol.value & CARTRIDGE else symbol

    def rank(symbol: Symbol) -> tuple[bool, ...]:
        name, is_cell = symbol.name, is_ram(symbol.value)
        is_minor = "." in name or name.startswith("__")
        if not is_cell:
            return is_minor, name.isupper(), not symbol.referenced
        # A second name for a kernel's cell is the author's alias, unless the number is also an immediate.
        gives_way = bool(_KERNEL_CELL.fullmatch(name)) != (symbol.value in usage.immediates)
        is_spare = bool(_SPARE_CELL.fullmatch(name))
        return is_minor, is_spare, not symbol.is_address, not symbol.referenced, gives_way, name.isupper()

    return [settled(symbol) for symbol in sorted(symbols, key=rank)]


class _Cells:
    """Tells variables from constants by the program's accesses, and failing that by the author's capitals."""

    def __init__(self, symbols: list[Symbol], usage: Usage) -> None:
        self._usage, self._at = usage, defaultdict[int, list[Symbol]](list)
        for symbol in symbols:
            self._at[symbol.value].append(symbol)
        own = [each for each in symbols if each.name not in HARDWARE_ADDRESSES and each.name[0] != "."]
        in_ram = [each for each in own if is_ram(each.value)]
        variables = Counter(each.name.isupper() for each in in_ram if self._is_sure_variable(each))
        constants = Counter(
            each.name.isupper() for each in own if each.value < RAM_START or self._is_only_immediate(each)
        )
        # With no evidence either way, capitals are for constants.
        self._capitals_of_constants = {
            capitals
            for capitals in (True, False)
            if any(each.name.isupper() != capitals for each in in_ram)
            and variables[capitals] < max(variables[not capitals], capitals)
            and variables[capitals] < constants[capitals] + capitals
        }

    def is_variable(self, symbol: Symbol) -> bool:
        usage, value = self._usage, symbol.value
        if value > 0xFF:  # A mirror of RAM, or as likely a 16-bit number.
            return value in usage.operands
        if self._is_sure_variable(symbol) or _SPARE_CELL.fullmatch(symbol.name):
            return True
        if symbol.name[0] != "." and symbol.name.isupper() in self._capitals_of_constants:
            return value not in usage.immediates and self._is_dimmed(symbol)
        if value not in usage.immediates or value in usage.pointed_at or self._is_dimmed(symbol):
            return True
        if value - 1 in usage.pointers and value not in usage.pointers:  # `STA pointer+1` spells it out too.
            lows = self._at[value - 1]
            return not lows or any(symbol.name[:3] == low.name[:3] for low in lows)
        if value in usage.operands:
            return True
        # A name that the source never uses is not the immediate's: it may be one of a row of variables.
        return not symbol.referenced and (value in usage.indexed or bool(self._at[value - 1]))

    def _is_sure_variable(self, symbol: Symbol) -> bool:
        """Whether it is the only name that the source can have used for an address."""
        usage, value = self._usage, symbol.value
        # dasm loses the mark of a name that is used before its definition, so capitals must be alone.
        rivals = (
            each
            for each in self._at[value]
            if each is not symbol
            and (each.referenced is not False or symbol.name.isupper() > each.name.isupper())
        )
        return symbol.is_address or (
            symbol.referenced is not False
            and value in usage.operands
            and value not in usage.immediates
            and all(_SPARE_CELL.fullmatch(each.name) for each in rivals)
        )

    def _is_only_immediate(self, symbol: Symbol) -> bool:
        return symbol.value in self._usage.immediates and symbol.value not in self._usage.operands

    def _is_dimmed(self, symbol: Symbol) -> bool:
        """Whether it may be batari Basic's `dim name = a`, which refers to `a`."""
        return any(each.referenced and _SPARE_CELL.fullmatch(each.name) for each in self._at[symbol.value])
