"""One moment of Rally for each agent, and the names of the things in it."""

from functools import cache

import pytest

import workbench as wb
from core.agent import recordings

BALL, PADDLE = "ball", "player 0, colour $2C"
SCORE, LIVES, WALLS = (f"playfield, colour ${colour}" for colour in ("2C", "46", "0E"))
THINGS = wb.known_answer("rally-ball").objects

agent_called = cache(wb.load_agent)


@pytest.fixture(autouse=True)
def short_recordings(monkeypatch):
    monkeypatch.setattr(recordings, "STEPS", 3)
    yield
    recordings.recorded_play.cache_clear()


@cache
def moment_of(name, **cells):
    """The ball is half way down, and to the right of the paddle."""
    agent, console = agent_called(name), wb.Console("rally")
    agent.reset()
    for cell, value in ({"ball_x": 70, "ball_y": 30, "paddle_x": 50} | cells).items():
        console.poke(cell, value)
    for _ in range(8):
        console.step(agent.act(console) * 0)
    return wb.agent_moment(agent, console)
