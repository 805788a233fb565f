import gymnasium
import numpy as np

import workbench as wb


def test_an_environment_s_episode_opens_in_the_window(new_user, tmp_path):
    env = gymnasium.make("workbench.envs:VCS/Rally-v0").unwrapped
    env.reset(seed=0)
    screens = [env.step(2)[0] for _ in range(5)]
    env.clamp("ball_x", 30)
    screens += [env.step(3)[0] for _ in range(5)]
    wb.save_session(env.session(), tmp_path / "episode.h5")

    user = new_user()
    user.open(tmp_path / "episode.h5")
    assert np.array_equal(user.debugger.console.screen_rgb, screens[-1])
    assert (user.debugger.clamps, user.grid.values[1]) == ({1: 30}, 30)
    user.context.seek(12)
    user.settle()
    assert np.array_equal(user.debugger.console.screen_rgb, screens[2])
