"""What the value of a TIA register means, in words."""

import colorsys
from bisect import bisect

from core.vcs.console.objects import OBJECT_NAMES
from core.vcs.console.tones import Tone
from core.vcs.hardware.registers import TIA_READ_NAMES
from core.vcs.hardware.tia.painter import COLLISION_PAIRS, PRIORITY, SCORE_MODE
from resources.palettes import palette

COPY_WORDS = (
    "one copy",
    "two copies, close",
    "two copies, medium",
    "three copies, close",
    "two copies, wide",
    "double size",
    "three copies, medium",
    "quad size",
)
_SWITCHES = {
    "VSYNC": ("off", "in sync"),
    "REFP": ("not reflected", "reflected"),
    "ENA": ("off", "on"),
    "OLDENA": ("off", "on"),
    "VDEL": ("not delayed", "delayed"),
    "RESMP": ("free", "locked to its player"),
}
_HUES = {0: "red", 15: "orange", 42: "yellow", 70: "green", 160: "cyan", 195: "blue", 255: "purple"}
_HUES |= {300: "magenta", 340: "red"}
"""Each from so many degrees on."""


def in_words(name: str, value: int, tv_format: str) -> str:
    """`name` is a key of `Chips.tia`, a collision latch or an input port."""
    for prefix, words in _SWITCHES.items():
        if name.startswith(prefix):
            return words[bool(value)]
    match name.removeprefix("OLD")[:2], name.rstrip("01"):
        case _, "VBLANK":
            extras = {0x40: "triggers latched", 0x80: "paddles grounded"}
            return ", ".join(["beam off" if value & 2 else "beam on", *_set(value, extras)])
        case _, "NUSIZ":
            return f"{COPY_WORDS[value & 7]}; missile {_width(value)} wide"
        case _, "CTRLPF":
            return f"{playfield_words(value)}; ball {_width(value)} wide"
        case _, "AUDC":
            return str(Tone(value & 15, 0, 1, 0)).partition(",")[0]
        case _, "AUDF":
            return f"divides by {value + 1}"
        case _, "AUDV":
            return f"volume {value} of 15"
        case "CO", _:
            return colour_words(value, tv_format)
        case "HM", _:
            return motion_words(motion(value))
        case "PO", _:
            return f"x {value}"
        case "CX", _:
            return ", ".join(collisions_in(name, value)) or "no collision"
        case "IN", _:
            states = ("pressed", "not pressed") if name >= "INPT4" else ("not charged", "charged")
            return states[value >> 7]
    pixels = f"{value:08b}".replace("0", ".").replace("1", "#")  # GRP and PF, as on the left of the screen.
    return {"PF0": pixels[3::-1], "PF2": pixels[::-1]}.get(name, pixels)


def motion(value: int) -> int:
    """The pixels to the right that a motion register stands for."""
    return 8 - ((value >> 4) ^ 8)


def motion_words(pixels: int) -> str:
    return f"{pixels:+} ({'right' if pixels > 0 else 'left'})" if pixels else "no motion"


def playfield_words(control: int) -> str:
    extras = {SCORE_MODE: "score colours", PRIORITY: "in front"}
    return ", ".join(["reflected" if control & 1 else "repeated", *_set(control, extras)])


def colour_words(value: int, tv_format: str) -> str:
    hue, saturation, brightness = colorsys.rgb_to_hsv(*palette(tv_format)[value & 0xFE] / 255)
    name = "grey" if saturation < 0.1 else list(_HUES.values())[bisect(list(_HUES), 360 * hue) - 1]
    return f"{name}, luminance {value >> 1 & 7}" if brightness else "black"


def collisions_in(latch: str, value: int) -> list[str]:
    first = 2 * TIA_READ_NAMES.index(latch)
    pairs = (COLLISION_PAIRS[first + bit] for bit in (1, 0) if value >> 6 + bit & 1)
    return ["-".join(OBJECT_NAMES[each] for each in pair) for pair in pairs if pair]


def _width(value: int) -> int:
    return 1 << (value >> 4 & 3)


def _set(value: int, names: dict[int, str]) -> list[str]:
    return [name for bit, name in names.items() if value & bit]
