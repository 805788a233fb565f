"""The console as a Gymnasium environment. Importing this registers `VCS/<Game>-v0` for every game.

Start with `env`. `episode` keeps what a session needs, `ale` serves wrappers that were written for ale-py,
and `vector` runs many environments on threads.

Example:
    env = gymnasium.make("workbench.envs:VCS/Pong-v0")
    own = gymnasium.make("workbench.envs:VCS/Cartridge-v0", game="mine.bin", score="[$85]")
"""

import gymnasium

from resources.games import playable_games
from workbench.envs.env import ConsoleEnv
from workbench.envs.vector import ThreadVectorEnv

__all__ = ["ConsoleEnv", "ThreadVectorEnv"]

_EPISODE_FRAMES = 108_000


def _register(name: str, **keywords: str) -> None:
    gymnasium.register(
        f"VCS/{name}-v0",
        "workbench.envs.env:ConsoleEnv",
        vector_entry_point="workbench.envs.vector:make_vector_env",
        kwargs={"max_num_frames_per_episode": _EPISODE_FRAMES, **keywords},
    )


_register("Cartridge")
for _game in playable_games().values():
    _register(_game.id.title().replace("_", ""), game=_game.id)
