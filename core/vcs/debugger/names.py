"""What cells and addresses are called."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from core.support.errors import WorkbenchError, unknown_name
from core.support.files import PathLike
from core.support.text import visible
from core.vcs.debugger.addresses import (
    CARTRIDGE,
    HARDWARE_ADDRESSES,
    RAM_START,
    address_mask,
    bank_count,
    bank_size,
    format_cell,
    hardware_name,
    is_hex,
    is_number,
    is_ram,
    parse_cell,
    parse_number,
)
from core.vcs.debugger.symbols.symbols import Symbols, as_symbols, read_symbols, symbols_beside
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.rom.rom import Rom
from resources.labels import cell_names, known_names

_LONGEST_LABEL = 200


class RomLabel(NamedTuple):
    """The user's name for a place in the ROM, with the address at which they saw it."""

    name: str
    address: int


class Names:
    """The user's names and notes for cells. A name of their own beats a symbol, which beats a known label.

    Wherever a name is taken, so is `NAME+n`, for the address n bytes after it.

    Example:
        debugger.names.rename(49, "ball_x")
        debugger.poke("ball_x", 120)
    """

    def __init__(self, rom: Rom | None = None, symbols: Mapping[str, int] | None = None) -> None:
        """Unless `symbols` has any, they are those of the file beside the ROM."""
        self._rom, self._mask = rom, address_mask(rom) if rom and rom.available else 0x1FFF
        self._bank_size, self._banks = (bank_size(rom), bank_count(rom)) if rom and rom.available else (1, 0)
        self.own: dict[int, str] = {}
        self.notes: dict[int, str] = {}
        self.labels: dict[int, RomLabel] = {}
        """The user's, by offset in the ROM's image. `debugger.annotations.label` sets them."""
        self.known: dict[int, str] = cell_names(rom.game_md5) if rom else {}
        """Labels that come with the game, by RAM index. They are not saved."""
        self.symbols = symbols or (symbols_beside(rom) if rom else Symbols())

    @property
    def symbols(self) -> Symbols:
        """The address behind each symbol. Its `notices` tell of a file that could not be read."""
        return self._symbols

    @symbols.setter
    def symbols(self, symbols: Mapping[str, int]) -> None:
        self._symbols = as_symbols(symbols, self._rom)
        self._folded_symbols = set(map(_fold, self._symbols))

    def load_symbols(self, path: PathLike) -> int:
        """Replace the symbols with those of a file, and return how many it has.

        Args:
            path: Of symbols (`dasm -s`), a listing (`dasm -l`) or VICE labels. Any other file is refused.

        Example:
            debugger.names.load_symbols("game.sym")
        """
        self.symbols = read_symbols(path, self._rom)
        return len(self.symbols)

    def rename(self, cell: int | str, name: str) -> None:
        """Give a cell a name of the user's own.

        Args:
            cell: A RAM index (49), an address (0xB1, "$B1") or a name.
            name: Neither a number nor the name of another cell or a label. An empty one takes the name away.

        Example:
            debugger.names.rename("$B6", "ball_y")
        """
        cell, name = self.cell(cell), name.strip()
        if is_number(name):
            raise WorkbenchError(f"{name!r} would be read as a number, so it cannot name a cell.")
        self._refuse_taken(name, cell=cell)
        _keep(self.own, cell, name)

    def set_label(self, offset: int, label: RomLabel) -> None:
        """One with no name takes away the label at that offset."""
        name = visible(" ".join(label.name.split()))
        if is_number(name) or re.fullmatch(r"(?=.*\d)[13579bdf][0-9a-f]{3}", name, re.IGNORECASE):
            raise WorkbenchError(f"{name!r} would be read as a number, so it cannot be a label.")
        if len(name) > _LONGEST_LABEL:
            raise WorkbenchError(f"A label has at most {_LONGEST_LABEL} characters; a comment may be longer.")
        if name.upper() in HARDWARE_ADDRESSES:
            raise WorkbenchError(f"{name!r} is the name of a register, so it cannot be a label.")
        self._refuse_taken(name, offset=offset)
        self.labels.pop(offset, None)
        if name:
            self.labels[offset] = label._replace(name=name)

    def annotate(self, cell: int | str, note: str) -> None:
        """Set a cell's note.

        Args:
            cell: A RAM index (49), an address (0xB1, "$B1") or a name.
            note: Free text. An empty one takes the note away.

        Example:
            debugger.names.annotate(49, "49 more than the ball's x on the screen")
        """
        _keep(self.notes, self.cell(cell), note.strip())

    def of_cell(self, cell: int) -> str:
        """The name of the cell with this RAM index, or "" if it has none: `debugger.names.of_cell(49)`."""
        if cell in self.own:
            return self.own[cell]
        known = self.known.get(cell, "")
        return self._symbol_of(cell) or ("" if _fold(known) in self._folded_symbols else self._free(known))

    def source_of(self, cell: int) -> str:
        """Where the name of the cell with this RAM index came from: `debugger.names.source_of(49)`.

        It is "you", "symbols", "AtariARI", "OCAtari", "measured by the workbench", or "" with no name.
        """
        if cell in self.own:
            return "you"
        if self._symbol_of(cell):
            return "symbols"
        known = known_names(self._rom.game_md5).get(cell) if self._rom else None
        return known.source if known and known.name == self.known.get(cell) else ""

    def cells(self) -> dict[int, str]:
        """The name of each cell that has one, by RAM index: `debugger.names.cells()`."""
        return {cell: name for cell in range(RAM_SIZE) if (name := self.of_cell(cell))}

    def of_address(self, address: int, write: bool = False, bank: int | None = None) -> str:
        """The name of a register, a cell or a place in a bank of the cartridge, or ""."""
        if is_ram(address):
            return self.of_cell(address % RAM_SIZE)
        if address & CARTRIDGE:
            own = self._own_label(address, bank)
            return own.name if own else self._symbol_at(address, bank)
        return hardware_name(address, write) or ""

    def of_operand(self, address: int, write: bool, bank: int | None) -> str:
        """The name of an address that an instruction in this bank spells out, or ""."""
        if not address & CARTRIDGE:
            return self.of_address(address, write, bank)
        own = self._own_label(address, bank)
        if own and not (own.address ^ address) & self._mask:  # Or it lies in another of the banks on show.
            return own.name
        return self._free(self._symbols.foreign_label(address, bank)) or self._symbol_at(address, bank)

    def may_have_label(self, address: int) -> bool:
        """Whether a label of unknown bank may be that of this place in the cartridge."""
        return self._symbols.may_have_label(address, self._mask)

    def bank_of(self, place: int | str) -> int | None:
        """The bank of a label, if it is known to lie in one of several."""
        return self._bank_by_name(_split(place, self.all())[0]) if isinstance(place, str) else None

    def constant(self, name: str) -> int | None:
        """The value of a constant, unless the name fits an address as well or better."""
        names, constants = self.all(), self._symbols.constants
        spelled, step = _split(name, constants | names)
        return constants[spelled] + step if spelled in constants and spelled not in names else None

    def cell(self, cell: int | str) -> int:
        """The RAM index of a cell given by index, address or name: `debugger.names.cell("$B1")` is 49."""
        if isinstance(cell, str) and not is_number(cell):
            address = self.look_up(cell)
            if address is not None and is_ram(address):
                return address % RAM_SIZE
            if not _is_bare_hex(cell):
                self._refuse_constant(cell)
                raise unknown_name("cell", cell, (self.known | self.cells()).values())
        return parse_cell(cell)

    def address(self, place: int | str) -> int:
        """The address of a cell, register or symbol. A decimal number below 128 is a RAM index."""
        if isinstance(place, str):
            if (address := self.look_up(place)) is not None:
                return address
            if not is_number(place) and not _is_bare_hex(place):
                self._refuse_constant(place)
                raise unknown_name("cell, register or symbol", place, self.all())
            if is_hex(place) or (is_number(place) and parse_number(place) >= RAM_SIZE):
                return parse_number(place)
        elif isinstance(place, int) and place >= RAM_SIZE:
            return place
        return RAM_START + parse_cell(place)

    def look_up(self, name: str) -> int | None:
        """The address behind `NAME` or `NAME+n`. Case does not count, and `_` is a space or a hyphen."""
        names = self.all()
        spelled, step = _split(name, names)
        if spelled not in names:
            return None
        address = names[spelled]
        if len(cells := [at for at, name in self.known.items() if name == spelled == self.of_cell(at)]) > 1:
            places = ", ".join(map(format_cell, cells))
            raise WorkbenchError(f"{spelled!r} is the label of several cells, {places}; give one's address.")
        span = CARTRIDGE if address & CARTRIDGE else RAM_SIZE
        span = span if self._bank_by_name(spelled) is None or not self._banks else self._bank_size
        if address % span + step >= span:
            part = "its bank" if address & CARTRIDGE else "RAM" if is_ram(address) else "its chip"
            raise WorkbenchError(f"{name.strip()!r} is past the end of {part}: {spelled} is ${address:02X}.")
        return address + step

    def all(self) -> dict[str, int]:
        """Every name with its address."""
        known = {name: RAM_START + at for at, name in self.known.items() if self._free(name)}
        own = {name: RAM_START + at for at, name in self.own.items()}
        return known | self._symbols.addresses | HARDWARE_ADDRESSES | own | dict(self.labels.values())

    def _own_label(self, address: int, bank: int | None) -> RomLabel | None:
        if bank is None and self._banks > 1:
            return None
        return self.labels.get((bank or 0) * self._bank_size + address % self._bank_size)

    def _bank_by_name(self, name: str) -> int | None:
        for offset, label in self.labels.items():
            if label.name == name:
                return offset // self._bank_size if self._banks > 1 else None
        return None if name in self.own.values() else self._symbols.banks.get(name)

    def _symbol_at(self, address: int, bank: int | None) -> str:
        symbols = self._symbols
        return self._free(symbols.label(address, bank, self._mask) or symbols.later_byte(address, self._mask))

    def _free(self, name: str) -> str:
        """A name, or "" if the user gave it to something before its symbols or labels came."""
        return "" if name and _fold(name) in _folded((*self.own.values(), *self.labels.values())) else name

    def _refuse_taken(self, name: str, cell: int | None = None, offset: int | None = None) -> None:
        """The name must be free, or be that of the cell or the offset already.

        A known label gives way, since it may be wrong.
        """
        if not name or (cell is not None and _fold(self.of_cell(cell)) == _fold(name)):
            return
        symbols = {each: at for each, at in self._symbols.items() if self._free(each)}
        cells = [
            *((at, each) for at, each in self.cells().items() if at in self.own or self._symbol_of(at)),
            *((at % RAM_SIZE, each) for each, at in symbols.items() if is_ram(at)),
        ]
        for other, taken in cells:
            if other != cell and _fold(taken) == _fold(name):
                raise WorkbenchError(f"{format_cell(other)} is already called {taken!r}.")
        places = [(label, at == offset) for at, label in self.labels.items()]
        for each, address in symbols.items():
            if address & CARTRIDGE and _fold(each) == _fold(name):
                bank = self._symbols.banks.get(each, (offset or 0) // self._bank_size)
                places.append(
                    (RomLabel(each, address), offset == bank * self._bank_size + address % self._bank_size)
                )
        for (taken, address), is_here in places:
            if not is_here and _fold(taken) == _fold(name):
                bank_words = "" if (home := self._bank_by_name(taken)) is None else f" in bank {home}"
                raise WorkbenchError(f"${address:04X}{bank_words} is already called {taken!r}.")

    def _symbol_of(self, cell: int) -> str:
        address = RAM_START + cell
        names = (*self._symbols.at(address), self._symbols.later_byte(address, self._mask))
        return next(filter(self._free, names), "")

    def _refuse_constant(self, name: str) -> None:
        if (value := self.constant(name)) is not None:
            raise WorkbenchError(
                f"{name!r} is a constant in this program; for that address, write ${value:02X}."
            )


def _split(text: str, names: Mapping[str, int]) -> tuple[str, int]:
    """The name and the n of `NAME+n`. A name that has a plus in it comes first."""
    name, plus, step = text.rpartition("+")
    if (whole := _spelled(text, names)) or not (plus and is_number(step)):
        return whole, 0
    return _spelled(name.strip(), names), parse_number(step)


def _spelled(name: str, names: Mapping[str, int]) -> str:
    """A typed name as it is spelled among these, or ""."""
    return name if name in names else {_fold(each): each for each in names}.get(_fold(name), "")


def _is_bare_hex(text: str) -> bool:
    return bool(re.fullmatch(r"\s*[0-9a-f]{2}\s*", text, re.IGNORECASE))


@lru_cache(1 << 14)
def _fold(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip()).casefold()


@lru_cache(8)
def _folded(names: tuple[str | RomLabel, ...]) -> frozenset[str]:
    return frozenset(_fold(each if isinstance(each, str) else each.name) for each in names)


def _keep(texts: dict[int, str], cell: int, text: str) -> None:
    if text:
        texts[cell] = text
    else:
        texts.pop(cell, None)
