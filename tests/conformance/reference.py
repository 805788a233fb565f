"""ale-py behind the console's own interface."""

import tempfile
from pathlib import Path

import numpy as np
from ale_py import ALEInterface, LoggerMode, roms

# ale-py has no rules for these, and ends the process when asked to load one.
UNLOADABLE = {"combat", "joust", "maze_craze", "warlords"}
# ale-py loads any image that is named after a game it knows, and applies that game's rules. This one boots
# like an unknown ROM, and ends only when three cells hold particular values.
HOST_GAME = "donkey_kong"


def loadable_games() -> list[str]:
    return sorted(set(roms.get_all_rom_ids()) - UNLOADABLE)


class Reference:
    """A bundled game or a ROM image on an ale-py of its own. A used one would leak its last settings."""

    def __init__(self, game: str | bytes) -> None:
        ALEInterface.setLoggerMode(LoggerMode.Error)
        self._ale = ALEInterface()
        self._ale.setFloat("repeat_action_probability", 0.0)
        self._ale.setInt("random_seed", 0)
        if isinstance(game, str):
            self._ale.loadROM(str(roms.get_rom_path(game)))
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{HOST_GAME}.bin")
            path.write_bytes(game)
            self._ale.loadROM(str(path))

    def choose(self, mode: int | None, difficulty: int | None) -> None:
        if mode is not None:
            self._ale.setMode(mode)
        if difficulty is not None:
            self._ale.setDifficulty(difficulty)
        self._ale.reset_game()

    @property
    def variations(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        return tuple(self._ale.getAvailableModes()), tuple(self._ale.getAvailableDifficulties())

    def step(self, action: int) -> int:
        return self._ale.act(action)

    def reset(self) -> None:
        self._ale.reset_game()

    def poke(self, cell: int, value: int) -> None:
        self._ale.setRAM(cell, value)

    @property
    def ram(self) -> np.ndarray:
        return self._ale.getRAM()

    @property
    def screen(self) -> np.ndarray:
        return self._ale.getScreen()

    @property
    def game_over(self) -> bool:
        return self._ale.game_over()

    @property
    def lives(self) -> int:
        return self._ale.lives()
