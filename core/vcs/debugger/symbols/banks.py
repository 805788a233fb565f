"""Which bank a label lies in, where its file does not say.

A bank is assembled at an *origin*, such as $D000, which its labels' upper bits keep. So each bank's origin is
found first, from the labels that point to that bank alone. Code that is copied into several banks, as the
stubs that switch between them are, points to none: every bank may call it by the same address.
"""

from collections import Counter, defaultdict
from dataclasses import replace

from core.vcs.debugger.addresses import bank_count, bank_size
from core.vcs.debugger.symbols.files import Symbol
from core.vcs.debugger.symbols.usage import Usage
from core.vcs.rom.rom import Rom

_FILLING = 32
"""So many equal bytes in a row are taken for unused ROM."""
_SPELLED = 3
"""The votes of a label that the code spells out in full. One that only lies where a branch leads has 1."""


class Banks:
    """Places the labels of one program."""

    def __init__(self, labels: list[Symbol], usage: Usage, rom: Rom) -> None:
        self._usage, self._image, self._size = usage, rom.image, bank_size(rom)
        self._banks = range(bank_count(rom))
        self._is_listed = any(label.bank is not None for label in labels)
        self._sharing = Counter(label.value % self._size for label in labels if "." not in label.name)
        self._names_of_value = Counter(label.value for label in labels)
        labels = [label for label in labels if not usage.is_port(label.value)]
        self._used = {label.value // self._size for label in labels}
        self._origins = self._find_origins(labels)
        self._without_origin = [bank for bank in self._banks if bank not in self._origins]

    def placed(self, label: Symbol) -> Symbol:
        """The label with its `bank`; or `unplaced`; or with neither, if it holds in every bank."""
        usage = self._usage
        if label.bank is not None or label.unplaced:
            return label if len(self._banks) > 1 else replace(label, bank=None, unplaced=False)
        if label.is_address is None and not (self._at_origin(label) or self._without_origin):
            is_address = label.value in usage.operands or bool(self._led_to(label))
            label = replace(label, is_address=is_address or usage.is_port(label.value))
        if len(self._banks) == 1 or label.is_address is False or self._is_everywhere(label):
            return label
        if len(banks := self._homes(label)) == 1:
            return replace(label, bank=banks[0])
        # What a listing leaves without a bank is an equate, which means its address in any.
        return replace(label, unplaced=not self._is_listed)

    def _find_origins(self, labels: list[Symbol]) -> dict[int, int]:
        votes, values = defaultdict[int, Counter[int]](Counter), {label.value for label in labels}
        for label in labels:
            banks, weight = self._witness(label, values)
            if len(banks) == 1:
                votes[banks[0]][label.value // self._size] += weight
        origins = {}
        for bank, counts in votes.items():
            (origin, most), (_, second), *_ = *counts.most_common(2), (0, 0)
            if most > 2 * second:
                origins[bank] = origin
        # The custom is ... $B000, $D000, $F000. It settles the rest, if the known banks keep to it.
        usual = {bank: (0xF000 - 0x2000 * (self._banks[-1] - bank)) // self._size for bank in self._banks}
        if origins.items() <= usual.items() and (len(origins) > 1 or len(self._banks) == 1):
            return {bank: origin for bank, origin in usual.items() if origin in self._used}
        return origins

    def _witness(self, label: Symbol, values: set[int]) -> tuple[list[int], int]:
        """The banks that a label points to, and its votes."""
        if self._is_listed:
            return [] if label.bank is None else [label.bank], 1
        stubs, spelled = self._stubs(label), self._spelled_in(label)
        unclaimed = [bank for bank in self._led_to(label) if not self._spellings(label, bank) & values]
        banks = spelled or unclaimed
        return [] if set(banks) & set(stubs) else banks, _SPELLED if spelled else 1

    def _is_everywhere(self, label: Symbol) -> bool:
        if self._usage.is_port(label.value):
            return True
        if len(self._stubs(label)) < len(self._banks):
            return False
        is_one_copy = len({self._usage.passage(label.value, bank) for bank in self._banks}) == 1
        is_only_name = self._sharing[label.value % self._size] == 1 and "." not in label.name
        return self._is_borrowed(label) or (is_one_copy and is_only_name)

    def _is_borrowed(self, label: Symbol) -> bool:
        """Whether a bank of another origin calls a stub of its own by this address, as by an equate."""
        callers = set(self._spelled_in(label)) & set(self._stubs(label))
        return bool(callers - {*self._at_origin(label), *self._without_origin})

    def _homes(self, label: Symbol) -> list[int]:
        """The banks that the label may lie in."""
        if self._is_borrowed(label):
            return self._stubs(label)
        at_origin = self._at_origin(label)
        are_distinct = len(set(self._origins.values())) == len(self._origins) > 1
        each_has_its_own = are_distinct and len(self._used) >= len(self._banks)
        banks = at_origin if at_origin and each_has_its_own else at_origin + self._without_origin
        if len(banks) == 1 and at_origin:
            return banks
        banks = self._not_ruled_out(label, banks or list(self._banks)) or at_origin
        # Code is jumped to by name, so a bank that jumps to an address with one name holds that label.
        callers = [
            bank for bank in self._spelled_in(label) if self._offset(label, bank) in self._usage.starts
        ]
        is_sure = len(callers) == self._names_of_value[label.value] == 1 and callers[0] in banks
        return callers if is_sure else banks

    def _not_ruled_out(self, label: Symbol, banks: list[int]) -> list[int]:
        """Going by what each bank holds at the label."""
        usage, offsets = self._usage, {bank: self._offset(label, bank) for bank in banks}
        is_target = label.referenced is not False and any(at in usage.targets for at in offsets.values())

        def is_possible(at: int) -> bool:
            if at in usage.inside:
                return False
            if at in usage.targets:
                return True
            return not is_target if at in usage.starts else len(set(self._image[at : at + _FILLING])) > 1

        return [bank for bank, at in offsets.items() if is_possible(at)]

    def _stubs(self, label: Symbol) -> list[int]:
        """The banks whose code at the label switches banks at once, or is the same as another's."""
        usage = self._usage
        passages = [usage.passage(label.value, bank) for bank in self._banks]
        return [
            bank
            for bank, code in enumerate(passages)
            if code and (passages.count(code) > 1 or usage.switches(code))
        ]

    def _at_origin(self, label: Symbol) -> list[int]:
        return [bank for bank, origin in self._origins.items() if origin == label.value // self._size]

    def _led_to(self, label: Symbol) -> list[int]:
        """The banks in which the label's place is jumped to or read, by whatever address."""
        return [bank for bank in self._banks if self._offset(label, bank) in self._usage.targets]

    def _spelled_in(self, label: Symbol) -> list[int]:
        return [bank for bank in self._banks if label.value in self._spellings(label, bank)]

    def _spellings(self, label: Symbol, bank: int) -> set[int]:
        return self._usage.targets.get(self._offset(label, bank), set())

    def _offset(self, label: Symbol, bank: int) -> int:
        return bank * self._size + label.value % self._size
