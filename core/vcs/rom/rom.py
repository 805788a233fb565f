"""Load a ROM by game id, from a file or from bytes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from operator import itemgetter
from pathlib import Path
from typing import Any

from core.support.errors import WorkbenchError, unknown_name
from core.vcs.rom.companion import settings_beside
from core.vcs.rom.files import is_zip, read_file, rom_in_zip
from core.vcs.rom.image import md5_of, recognise
from core.vcs.rom.patches import Dump, Patch, applied, difference
from core.vcs.rom.schemes import BANK, scheme_by_extension
from core.vcs.rom.settings import RULES, RomSettings
from resources.cartridges import cartridge_file, cartridge_ids
from resources.games import (
    Game,
    game_called,
    game_for,
    game_id,
    game_ids,
    known_games,
    md5_of_game,
    own_games,
)

_MOST_SHARE_PATCHED = 1 / 16


@dataclass(frozen=True)
class Rom:
    """A cartridge that the console can run, as `load_rom` returns it.

    Attributes:
        name: The game's id, or for an unknown ROM the name of its file.
        image: The bytes, at exactly the size of the scheme.
        md5: The hash of the bytes as they were given.
        scheme: How its banks are switched, such as "F8".
        game: What is known of the game: its rules, controller and picture, as the settings have them.
        notices: What the user should be told, such as that the image was padded.
        path: The file that it was read from, if any.
        rivals: Other schemes that it may have, where its code leaves doubt.
        resembles: The id of a known game that it differs from by a few bytes, unless it is run like one.
        settings: The `RomSettings` that were chosen for it.
        patch: How the image differs from the `original`'s, as pairs of an offset and bytes. `md5` is then
            that of the patched file.
        dump: The bytes of the original as they were given, unless they are its image.
        former_path: The file that a session's ROM was read from, if that has changed since.

    Example:
        kilobytes = len(wb.load_rom("pong").image) // 1024
    """

    name: str
    image: bytes = field(repr=False)
    md5: str
    scheme: str
    game: Game = field(repr=False)
    notices: tuple[str, ...] = ()
    path: Path | None = field(default=None, compare=False, repr=False)
    rivals: tuple[str, ...] = field(default=(), compare=False, repr=False)
    resembles: str = field(default="", compare=False, repr=False)
    settings: RomSettings = field(default=RomSettings(), compare=False, repr=False)
    patch: Patch = field(default=(), compare=False, repr=False)
    dump: bytes = field(default=b"", compare=False, repr=False)
    former_path: Path | None = field(default=None, compare=False, repr=False)
    _unpatched: tuple[str, bytes] | None = field(default=None, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.md5)  # It is a key for every batch of re-runs, and its game is slow to hash.

    @cached_property
    def original(self) -> "Rom":
        """The ROM without its patch."""
        if self._unpatched is None:
            return self
        md5, image = self._unpatched
        return replace(self, md5=md5, image=image, patch=(), _unpatched=None)

    @property
    def layout(self) -> Dump:
        """How the image lies in the original file."""
        return Dump(self.dump or self.original.image, self.original.image)

    @property
    def file_bytes(self) -> bytes:
        """The ROM as a file, of the size and layout that it was given in."""
        return self.layout.holding(self.image)

    def came_from(self, path: Path) -> bool:
        """Whether this is the file that it was read from, under any name."""
        with suppress(OSError, ValueError):
            return any(path.samefile(own) for own in (self.path, self.former_path) if own)
        return False

    @property
    def available(self) -> bool:
        """False for the ROM of a session that was opened without it, of which only the identity is known."""
        return bool(self.image)

    @property
    def game_md5(self) -> str:
        """The hash of the game that it is run as, by which labels are found: `console.rom.game_md5`."""
        return md5_of_game(self.game.id) or self.original.md5

    @property
    def settled(self) -> RomSettings:
        """The settings as results state them, with numbers in place of cells' names."""
        return self.settings.changed({rule: getattr(self.game, f"own_{rule}") for rule in RULES})

    @property
    def guessed(self) -> tuple[str, ...]:
        """Which of "scheme", "tv_format" and "controller" are neither known nor chosen."""
        known = game_for(self.original.md5).id or game_for(md5_of(self.original.image)).id
        by_name = self.path and scheme_by_extension(self.path.name)
        doubts = {
            "scheme": len(self.image) > BANK and not (known or by_name),
            "tv_format": not self.game.id,
            "controller": not self.game.id,
        }
        return tuple(name for name, doubt in doubts.items() if doubt and name not in self.settings.keywords)

    @property
    def inherited(self) -> RomSettings:
        """The settings with which a patched or rebuilt image is run just as this one is."""
        return replace(self.settings, scheme=self.scheme, like=self.game.id or None)


RomSource = str | os.PathLike[str] | bytes | Rom
"""Whatever `load_rom` takes."""


def load_rom(source: RomSource, scheme: str | None = None, like: str | None = None, **settings: Any) -> Rom:
    """Load a cartridge, or raise a `WorkbenchError` that says why this is not one.

    Args:
        source: The id or title of a bundled game or one of ours, the path of a ROM or of a zip archive
            that holds one, the bytes of either, or a `Rom`, which keeps the settings that are not given anew.
            A string that names a game means that game; write "./pong" for a file of the same name.
        scheme: How its banks are switched, such as "F8" or "F6SC". Else its extension or code tells.
        like: A known game whose controller, start, rules and labels it gets, as a patched copy needs.
        settings: The other fields of `RomSettings`, such as `mode=4` or `controller="paddle"`.

    Example:
        rom = wb.load_rom("Space Invaders", mode=2)
        patched = wb.load_rom(rom.image[:-1] + b"\\x01", **rom.inherited.keywords)
    """
    asked = RomSettings(scheme, like).changed(settings)
    if isinstance(source, Rom) and not asked:
        return source
    notices: tuple[str, ...] = ()
    if isinstance(source, str | os.PathLike):
        source = _file_named(source)
        beside, notices = settings_beside(source)
        asked = beside.changed(asked.keywords)
    rom = _load(source, asked.scheme, game_called(asked.like) if asked.like else None)
    typed, settled = (source.settings, source.settled) if isinstance(source, Rom) else (RomSettings(),) * 2
    typed = typed.changed(asked.keywords)
    if asked.has_rules:
        from core.vcs.console.own_rules import resolved  # Cells' names are the debugger's affair.

        asked = resolved(asked, rom)
    game = settled.changed(asked.keywords).applied_to(rom.game)
    return replace(rom, game=game, settings=typed, notices=(*notices, *rom.notices))


def _file_named(source: str | os.PathLike[str]) -> Path:
    path = _locate(source) if isinstance(source, str) else Path(source)
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on "~odd.bin")


def _load(source: RomSource, scheme: str | None, game: Game | None) -> Rom:
    if isinstance(source, Rom):
        return _reloaded(source, scheme, game)
    if isinstance(source, bytes | bytearray | memoryview):
        return _from_bytes(bytes(source), "cartridge", "The data", scheme, game)
    if not isinstance(source, Path):
        raise WorkbenchError(f"A ROM is a game id, a path or bytes, not {type(source).__name__}.")
    scheme = scheme or scheme_by_extension(source.name)
    rom = _from_bytes(read_file(source), source.stem, repr(source.name), scheme, game)
    return replace(rom, path=source.absolute())


def with_patch(rom: Rom, patch: Patch) -> Rom:
    """The ROM's original with just this patch."""
    if patch == rom.patch:
        return rom
    original = rom.original
    if rom.available:
        image = applied(original.image, rom.layout.mirrored(patch))
        patch, md5 = difference(original.image, image), md5_of(rom.layout.holding(image))
    else:  # It need only differ from all others.
        image, md5 = b"", md5_of(repr((original.md5, patch)).encode())
    unpatched = original.md5, original.image
    return replace(original, image=image, md5=md5, patch=patch, _unpatched=unpatched) if patch else original


def with_variation(rom: Rom, mode: int | None, difficulty: int | None) -> Rom:
    """The ROM with just this choice of mode and difficulty, in which None is no choice."""
    if (mode, difficulty) == (rom.game.mode, rom.game.difficulty):
        return rom
    game = RomSettings(mode=mode, difficulty=difficulty).applied_to(
        replace(rom.game, mode=None, difficulty=None)
    )
    return replace(rom, game=game, settings=replace(rom.settings, mode=mode, difficulty=difficulty))


def bundled_games() -> list[str]:
    """The ids of the games whose ROMs come with ale-py, sorted: `"pong" in wb.bundled_games()`."""
    return sorted(game.id for game in known_games().values())


def has_bundled_games() -> bool:
    """Whether ale-py's ROMs are there. Our own cartridges need none of them."""
    try:
        return any(_bundled_folder().glob("*.bin"))
    except WorkbenchError:
        return False


def is_bundled_file(path: Path) -> bool:
    """Whether it is one of ale-py's ROMs or of our cartridges, where they are installed."""
    folders = [cartridge_file(cartridge_ids()[0]).parent]
    with suppress(WorkbenchError):
        folders.append(_bundled_folder())
    return Path(os.path.realpath(path)).parent in [folder.resolve() for folder in folders]


def find_rom(md5: str) -> Rom | None:
    """The bundled ROM with this hash, if there is one."""
    game = game_for(md5.lower())
    return load_rom(game.id) if game.id else None


def _from_bytes(data: bytes, name: str, label: str, scheme: str | None, like: Game | None) -> Rom:
    if is_zip(data):
        member, data = rom_in_zip(data, label, scheme)
        name, label = Path(member).stem, f"{member!r} in {label}"
        scheme = scheme or scheme_by_extension(member)
    image, scheme, game, notices, rivals = recognise(data, label, scheme)
    rom = Rom(game.id or name, image, md5_of(data), scheme, like or game, notices, rivals=rivals)
    rom = rom if data == image else replace(rom, dump=data)
    count, game = (0, game) if game.id else _nearest_game(image) or (0, game)
    if like and game.id and game.id != like.id:
        notice = f"{label} is run like {like.title}, as asked, but it is a version of {game.title}."
        return replace(rom, notices=(*notices, notice))
    if rom.game.id or not game.id:
        return rom
    notice = (
        f"{label} differs from {game.title} in {count} byte{'s' * (count > 1)}; --like {game.id} or "
        f"like={game.id!r} gives it that game's controller, rules and labels."
    )
    return replace(rom, notices=(*notices, notice), resembles=game.id)


def _reloaded(rom: Rom, scheme: str | None, like: Game | None) -> Rom:
    if scheme and rom.available:
        again = _from_bytes(rom.image, rom.name, repr(rom.name), scheme, rom.game if rom.game.id else None)
        again = replace(again, name=rom.name, md5=rom.md5, path=rom.path, former_path=rom.former_path)
        if again.image == rom.image:
            again = replace(again, dump=rom.dump, patch=rom.patch, _unpatched=rom._unpatched)
        rom = again
    if like:  # The notice of a resemblance is the last.
        rom = replace(
            rom, game=like, resembles="", notices=rom.notices[:-1] if rom.resembles else rom.notices
        )
    return rom


def _nearest_game(image: bytes) -> tuple[int, Game] | None:
    """The known game that an image is a patched copy of, after the number of bytes that differ."""
    near = []
    for game, original in _originals():
        if len(image) % len(original) and game.scheme != "DPC":
            continue
        repeated = (original * (len(image) // len(original) + 1))[: len(image)]
        count = len(image) - _xor(image, repeated).count(0)
        # Filler does not count, since any two small programs agree in it.
        content = len(original) - max(original.count(0), original.count(0xFF))
        if 0 < count <= _MOST_SHARE_PATCHED * content:
            near.append((count, game))
    return min(near, key=itemgetter(0), default=None)


def _originals() -> Iterator[tuple[Game, bytes]]:
    yield from ((game, cartridge_file(game.id).read_bytes()) for game in own_games().values())
    with suppress(OSError, WorkbenchError):  # ale-py may not be installed.
        folder = _bundled_folder()
        yield from ((game, (folder / f"{game.id}.bin").read_bytes()) for game in known_games().values())


def _xor(first: bytes, second: bytes) -> bytes:
    return (int.from_bytes(first) ^ int.from_bytes(second)).to_bytes(len(first))


def _locate(name: str) -> Path:
    if id := game_id(name):
        return cartridge_file(id) if id in cartridge_ids() else _bundled_folder() / f"{id}.bin"
    looks_like_path = re.search(r"[/\\]|\.\w+$", name)
    if looks_like_path or os.path.lexists(name):
        return Path(name)
    raise unknown_name("game or file", name, game_ids())


def _bundled_folder() -> Path:
    package = find_spec("ale_py")  # Importing it would load its emulator, which takes time.
    if package is None or package.origin is None:
        raise WorkbenchError("The bundled games come with ale-py, which is not installed.")
    return Path(package.origin).parent / "roms"
