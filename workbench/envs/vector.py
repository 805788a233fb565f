"""Many environments at once, on threads. The console releases the GIL, so no processes are needed."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array, iterate

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.support.threads import thread_count
from workbench.envs.env import ConsoleEnv

_MOST_ENVS = 4096


class ThreadVectorEnv(SyncVectorEnv):
    """Gymnasium's `SyncVectorEnv`, with the same results, whose steps are shared among threads.

    `gymnasium.make_vec` gives one of bare environments. Make one yourself to wrap each of them.

    Args:
        env_fns: Each makes one environment.
        threads: By default as many as there are cores.
        autoreset_mode: As in Gymnasium.

    Example:
        envs = gymnasium.make_vec("workbench.envs:VCS/Pong-v0", num_envs=8)
        envs.reset(seed=0)
        envs.call("clamp", 49, 120)
        observations, rewards, terminated, truncated, info = envs.step(envs.action_space.sample())
    """

    def __init__(
        self,
        env_fns: Sequence[Callable[[], gymnasium.Env]],
        threads: int | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
    ) -> None:
        count = min(
            thread_count(threads), whole_number(len(env_fns), "The number of environments", 1, _MOST_ENVS)
        )
        self._shares = [share.tolist() for share in np.array_split(range(len(env_fns)), count)]
        self._pool = ThreadPoolExecutor(count)
        super().__init__(env_fns, autoreset_mode=autoreset_mode)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        actions = list(iterate(self.action_space, actions))
        if len(actions) != self.num_envs:
            raise WorkbenchError(f"{self.num_envs} environments need as many actions, not {len(actions)}.")
        if self.autoreset_mode is AutoresetMode.DISABLED and self._autoreset_envs.any():
            raise WorkbenchError(f"Environment {self._autoreset_envs.argmax()} has ended, and needs a reset.")

        def advance(share: list[int]) -> list[tuple]:
            return [self._advance(index, actions[index]) for index in share]

        others = [self._pool.submit(advance, share) for share in self._shares[1:]]
        try:
            results = advance(self._shares[0])
        finally:
            wait(others)
        results += [result for future in others for result in future.result()]
        observations, rewards, terminated, truncated, each_info = zip(*results, strict=True)
        self._env_obs, self._autoreset_envs = list(observations), np.logical_or(terminated, truncated)
        infos: dict[str, Any] = {}
        for index, info in enumerate(each_info):
            infos = self._add_info(infos, info, index)
        space = self.single_observation_space
        empty: Any = create_empty_array(space, self.num_envs, np.empty)
        batch = concatenate(space, observations, empty)
        return batch, np.array(rewards, float), np.array(terminated), np.array(truncated), infos

    def close_extras(self, **keywords: Any) -> None:
        self._pool.shutdown()
        super().close_extras(**keywords)

    def _advance(self, index: int, action: Any) -> tuple:
        env = self.envs[index]
        if self.autoreset_mode is AutoresetMode.NEXT_STEP and self._autoreset_envs[index]:
            observation, info = env.reset()
            return observation, 0.0, False, False, info
        observation, reward, terminated, truncated, info = env.step(action)
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (terminated or truncated):
            final = {"final_obs": observation, "final_info": info}
            observation, info = env.reset()
            info = final | info
        return observation, reward, terminated, truncated, info


def make_vector_env(
    num_envs: int,
    threads: int | None = None,
    autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
    **keywords: Any,
) -> ThreadVectorEnv:
    """What `gymnasium.make_vec` calls. The keywords are those of `ConsoleEnv`."""
    count = whole_number(num_envs, "The number of environments", 1, _MOST_ENVS)
    return ThreadVectorEnv([partial(ConsoleEnv, **keywords)] * count, threads, autoreset_mode)
