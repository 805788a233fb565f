"""Which player holds which of a game's controllers."""

import numpy as np

from core.vcs.hardware.controllers import LAST_KNOB, PADDLE_MIN, PLAYERS
from resources.games import CONTROLLERS, Controller, Game

_NOBODY = -1
_PORT_SHIFTS = (4, 0)  # Of each port's four lines in SWCHA.
_LASTING_LINES = {"driving": 0b0011, "keypad": 0b1111}


def seats(game: Game) -> list[int]:
    """For each player in turn: twice the port, plus 1 for the second of a pair of paddles."""
    pair = (1, 0) if game.swap_paddles else (0, 1)
    ports = (1, 0) if game.swap_ports and "paddle" not in game.controllers else (0, 1)
    return [
        2 * port + nth for port in ports for nth in (pair if game.controllers[port] == "paddle" else (0,))
    ]


def held_controllers(game: Game) -> list[Controller]:
    """What each of the two to four players holds."""
    return [game.controllers[seat // 2] for seat in seats(game)]


def knob_of(game: Game, chips: np.ndarray, player: int) -> float:
    """Where the paddle of a player, counted from 0, stands on the scale of `Controls`."""
    resistance = max(int(chips["controllers"]["paddles"][0, seats(game)[player]]), PADDLE_MIN)
    return LAST_KNOB - (LAST_KNOB - 1) * (resistance - PADDLE_MIN) / (game.paddle_max - PADDLE_MIN)


def wire_ports(wiring: np.ndarray, game: Game) -> None:
    taken, ports = seats(game), list(zip(game.controllers, _PORT_SHIFTS, strict=True))
    wiring["ports"] = [CONTROLLERS.index(kind) for kind in game.controllers]
    wiring["seats"] = taken + [_NOBODY] * (PLAYERS - len(taken))
    wiring["swap_ports"], wiring["player_paddle"] = taken[0] // 2, taken[0] if game.paddles else _NOBODY
    wiring["paddle_min"], wiring["paddle_max"] = PADDLE_MIN, game.paddle_max
    wiring["lasting_lines"] = sum(_LASTING_LINES.get(kind, 0) << shift for kind, shift in ports)
    wiring["keypad_lines"] = sum(15 << shift for kind, shift in ports if kind == "keypad")
