"""What a session holds."""

from dataclasses import dataclass, field

from core.rom import Rom
from core.study.study import Study


@dataclass(eq=False)
class Session:
    """One game's play, and the tasks that were studied in it."""

    rom: Rom
    """Its `image` is empty where the ROM is not at hand; stored results can be viewed all the same."""
    studies: list[Study] = field(default_factory=list)
    notices: tuple[str, ...] = ()
    """What the user should be told about the file that it came from."""
