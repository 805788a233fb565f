"""What dasm's symbol files and listings, and VICE's label files, say about each name."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from core.support.errors import WorkbenchError
from core.support.files import read_text
from core.vcs.debugger.addresses import CARTRIDGE, bank_count, bank_size, is_ram
from core.vcs.debugger.symbols.listing import (
    NAME,
    WORD,
    Statement,
    read_statements,
    reserved,
    subroutine_names,
    value_of,
)
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.rom import Rom

SUFFIXES = (".lst", ".sym", ".lbl", ".vs", ".labels")
"""Those of the files that are looked for beside a ROM, in order. The format is told from the contents."""

_MOST_MEGABYTES = 4
_DASM = re.compile(
    rf"""\s*(?P<name>{NAME}) \s+ (?P<value>[0-9a-f]{{4,16}})
    (?P<flags>(?:\s+(?:\?{{4}}|str|eqm|\([RS ]*\)))*) \s* (?P<text>".*)? (?:;(?P<remark>.*))?""",
    re.IGNORECASE | re.VERBOSE,
)
_VICE = re.compile(r"\s*(?:al|add_label)\s+(?:c:)?\$?([0-9a-f]{1,8})\s+\.?([\w.@$:]+)\s*", re.IGNORECASE)
_COUNT = re.compile(r"[0-9]{1,4}")
_REMARK = re.compile(r"\s*(?:---.*|[;#].*)?")
_DASM_LOCAL = re.compile(r"\d+(?:\.|\$)(.+)")  # ".loop" and "1$" get the number of their scope in front.

_PASS = re.compile(r"-+ FILE .* LEVEL 1 PASS \d+")
_MOST_CHANGED = 0.1
"""The share of a listing's lines that may differ from the ROM, as after a patch."""


@dataclass(frozen=True)
class Symbol:
    """A name and its value. The other fields are None where the file does not say."""

    name: str
    """That of a local label begins with a dot."""
    value: int
    referenced: bool | None = None
    is_address: bool | None = None
    bank: int | None = None
    unplaced: bool = False
    """Whether it lies in one of several banks, and nothing tells which."""
    size: int = 1
    """The bytes of RAM that were set aside for it."""
    subroutine: str | None = None
    """That of a local label in a listing; empty if it is in none that has a name."""
    from_macro: bool = False


class SymbolFile(NamedTuple):
    symbols: list[Symbol]
    unread_lines: list[int]
    changed_lines: int = 0
    """How many of a listing's lines have other bytes than the ROM."""
    words: frozenset[str] = frozenset()
    """All that a listing spells anywhere. Other files have none."""


def read_symbol_file(path: Path, rom: Rom | None) -> SymbolFile:
    """Raises if most of the file is not understood, or if it is the listing of another ROM."""
    lines = re.split(r"\r\n?|\n", read_text(path, "a symbol file", _MOST_MEGABYTES))
    if passes := [number for number, line in enumerate(lines) if _PASS.match(line)]:
        found = _read_listing(lines[passes[-1] :], rom, path.name)
    else:
        found = max((_read_table(lines, read) for read in (_dasm_symbol, _vice_label)), key=_understood)
    symbols = [symbol for symbol in found.symbols if 0 <= symbol.value <= 0xFFFF]
    banks = bank_count(rom) if rom and rom.available else None
    if beyond := [each for each in symbols if banks and not passes and (each.bank or 0) >= banks]:
        name, bank = beyond[0].name, beyond[0].bank
        raise WorkbenchError(f"{path.name!r} puts {name} in bank {bank}, which this ROM does not have.")
    if not symbols or _understood(found) < 0:
        raise WorkbenchError(
            f"{path.name!r} holds no symbols in a known form: dasm's symbols (-s), its listing (-l), "
            "or VICE labels."
        )
    return found._replace(symbols=symbols)


def _understood(file: SymbolFile) -> int:
    return len(file.symbols) - len(file.unread_lines)


def _read_table(lines: list[str], read: Callable[[str], Symbol | None]) -> SymbolFile:
    entries = {number: read(line) for number, line in enumerate(lines, 1) if not _REMARK.fullmatch(line)}
    symbols = [symbol for symbol in entries.values() if symbol]
    if not any(symbol.referenced for symbol in symbols):  # The file does not keep that mark.
        symbols = [replace(symbol, referenced=None) for symbol in symbols]
    return SymbolFile(symbols, [number for number, symbol in entries.items() if not symbol])


def _dasm_symbol(line: str) -> Symbol | None:
    if not (match := _DASM.fullmatch(line)):
        return None
    local = _DASM_LOCAL.fullmatch(match["name"])
    has_value = not match["text"] and "?" not in match["flags"]  # Strings and undefined symbols have none.
    value = int(match["value"], 16) if has_value else -1
    symbol = Symbol(f".{local[1]}" if local else match["name"], value, "(R" in match["flags"])
    return _with_remark(symbol, match["remark"] or "")


def _with_remark(symbol: Symbol, remark: str) -> Symbol:
    """Our own exports say after a semicolon what dasm does not. Any other remark means nothing."""
    match remark.lower().split():
        case ["address" | "constant" as role]:
            return replace(symbol, is_address=role == "address")
        case ["bank", "unknown"] if symbol.value & CARTRIDGE:
            return replace(symbol, is_address=True, unplaced=True)
        case ["bank", bank] if symbol.value & CARTRIDGE and _COUNT.fullmatch(bank):
            return replace(symbol, is_address=True, bank=int(bank))
        case [size, "bytes"] if _COUNT.fullmatch(size):
            return replace(symbol, is_address=True, size=int(size))
    return symbol


def _vice_label(line: str) -> Symbol | None:
    if not (match := _VICE.fullmatch(line)):
        return None
    return Symbol(re.sub(r"^@|:+", ".", match[2]), int(match[1], 16))


def _read_listing(lines: list[str], rom: Rom | None, file_name: str) -> SymbolFile:
    if rom is None or not rom.available:
        raise WorkbenchError(f"The listing {file_name!r} can only be read with its ROM.")
    statements = list(read_statements(lines))
    (start, changed), size = start_of_image(statements, rom, file_name), bank_size(rom)
    uses, subroutines = _uses(statements), subroutine_names(statements)
    known, symbols = dict[str, Symbol](), []
    values = {each.key(each.label): int.from_bytes(each.data) for each in statements if each.is_equate}
    shift: int | None = 0  # From ORG to RORG.
    for index, each in enumerate(statements):
        if each.operation == "rorg":
            origin = value_of(each.operand, each, values)
            shift = None if origin is None else origin - each.address
        elif each.operation in ("rend", "seg"):
            shift = 0
        elif each.operation == "org" and shift:
            shift = None
        if not each.label or (each.is_equate and '"' in each.operand):
            continue
        key, offset, length = each.key(each.label), each.address - start, 1
        bank = offset // size if each.in_rom and 0 <= offset < len(rom.image) else None
        if each.is_equate:
            value, alias_of = values[key] if each.data else -1, known.get(each.key(each.operand))
            is_address = True if each.operand in (".", "*") else uses.get(key)
            is_address = (alias_of and alias_of.is_address) or is_address
            base = re.split(r"\s*[-+]", each.operand)[0]  # As in `Table + 8` or `* - 1`.
            if base not in (".", "*"):
                bank = known[each.key(base)].bank if each.key(base) in known else None
            bank = bank if value & CARTRIDGE else None
        else:
            value, is_address = each.address + (shift or 0), True
            if bank is None or (shift and is_ram(value)):
                bank, length = None, reserved(statements, index, values)
            elif shift is None or not value & CARTRIDGE or value > 0xFFFF:
                value = 0xF000 | (offset % 0x1000)
            if shift is not None:
                values[key] = each.address + shift
        name = f".{each.label}" if each.label.endswith("$") else each.label
        scope = each.scope if each.label[0] == "." else 0  # "1$" holds from one label to the next.
        subroutine = subroutines.get(scope, "") if name[0] == "." else None
        known[key] = Symbol(
            name, value, key in uses, is_address, bank, False, length, subroutine, each.from_macro
        )
        symbols.append(known[key])
    return SymbolFile(symbols, [], changed, frozenset(re.findall(r"\w+", "\n".join(lines))))


def start_of_image(statements: list[Statement], rom: Rom, file_name: str) -> tuple[int, int]:
    """The address by ORG of the ROM's first byte, and how many statements differ from the ROM."""
    made = [each for each in statements if each.in_rom and each.makes_bytes]
    if not made:
        raise WorkbenchError(f"The listing {file_name!r} shows no bytes to compare with the ROM's.")

    def changed(start: int) -> int:
        return sum(not rom.image.startswith(each.data, each.address - start) for each in made)

    first = min(each.address for each in made)
    start = min(first & -bank_size(rom), first, key=changed)
    if changed(start) > _MOST_CHANGED * len(made):
        raise WorkbenchError(f"{file_name!r} is the listing of another build: its bytes are not this ROM's.")
    return start, changed(start)


def _uses(statements: list[Statement]) -> dict[str, bool | None]:
    """For each name in an operand, whether it is ever an address; None if the operands do not show."""
    uses: dict[str, bool | None] = {}
    for each in statements:
        is_instruction = bool(each.data) and each.operation.upper() in op.MNEMONICS
        shows = is_instruction and not each.operand.startswith(("#<", "#>"))
        for key in map(each.key, WORD.findall(each.operand)):
            if not uses.get(key):
                uses[key] = not each.operand.startswith("#") if shows else uses.get(key)
    return uses
