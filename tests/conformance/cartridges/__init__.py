"""Seeded random cartridges, which reach rules of the console that no game does.

Each program adds what it reads into RAM, so that one wrong bit or cycle shows in every later frame.
A cartridge is named by its kind and seed, as in `tia:3`.
"""

from collections.abc import Callable
from functools import partial
from itertools import count, islice
from random import Random

from tests.conformance.cartridges.banks import SCHEMES, banked_program
from tests.conformance.cartridges.cpu import cpu_program
from tests.conformance.cartridges.slices import SLICED, sliced_program
from tests.conformance.cartridges.tia import tia_program
from tests.conformance.cartridges.timer import timer_program

KINDS: dict[str, Callable[[Random], bytes]] = {
    "tia": tia_program,
    "tia_sparse": partial(tia_program, sparse=True),
    "tia_pal": partial(tia_program, pal=True),
    "tia_short": partial(tia_program, sparse=True, short=True),
    "tia_jam": partial(tia_program, short=True, jams=True),
    "cpu": cpu_program,
    "cpu_jam": partial(cpu_program, jams=True),
    "timer": timer_program,
    **{scheme: partial(banked_program, scheme=scheme) for scheme in SCHEMES},
    **{scheme: partial(sliced_program, scheme=scheme) for scheme in SLICED},
}
_BANKED = SCHEMES | SLICED

# Bytes that would have ale-py take an image for another scheme: CV, E0, 3E, 3F or UA.
_SIGNATURES = "9DFFF3 9900F4 8DE01F 8DE05F 8DE9FF ADE9FF ADEDFF ADF3BF 853EA900 853F 8D4002"


def cartridge_names(how_many: int) -> list[str]:
    """The first names of an endless series that takes the kinds in turn, the banked ones less often."""
    names = (f"{kind}:{seed}" for seed in count() for kind in KINDS if kind not in _BANKED or seed % 3 == 0)
    return list(islice(names, how_many))


def scheme_of(name: str) -> str | None:
    """The banked programs touch other schemes' hot spots on purpose, so their code cannot tell theirs."""
    kind = name.partition(":")[0]
    return kind.upper() if kind in _BANKED else None


def generate(name: str) -> bytes:
    kind = name.partition(":")[0]
    rng = Random(name)
    own = _BANKED[kind].signature if kind in _BANKED else ""
    # Some kinds win over the others' signs, or have a size at which ale-py does not look for them.
    signs = [sign for sign in _SIGNATURES.split() if kind != "3f" or sign == "853EA900"]
    foreign = [bytes.fromhex(sign) for sign in signs if sign not in own]
    while True:
        image = KINDS[kind](rng)
        if kind in ("e0", "3e", "cv", "f0") or not any(sign in image for sign in foreign):
            return image
