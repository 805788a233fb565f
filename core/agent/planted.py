"""Agents for Rally whose weights are set by hand, so that what they use is known.

The idea is that of XAI-Units (Lee et al. 2025). Each network has three layers. `colours` is a 1×1 convolution
that tells white, gold and red from the background. `features` is linear, and sums those over parts of the
screen into places and amounts. `rule` is a formula of the features, whose first unit steers the paddle.
"""

from collections.abc import Callable
from inspect import signature

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from core.agent.agent import Agent, PlayStyle
from core.agent.network import Network
from core.agent.preprocessing import Preprocessing
from core.vcs.console.actions import Action
from resources.palettes import palette

Rule = Callable[..., tuple[Tensor, ...]]

_FRAME = Preprocessing((104, 80), (1, 209), "none")
"""Half size. Without its first row, all that Rally draws falls on whole rows of the frame."""
_ROWS, _COLUMNS = np.mgrid[2:209:2, 1:160:2]
"""The middle of each of the frame's pixels, on the screen."""
_BACKGROUND, _COLOURS = 0x90, {"white": 0x0E, "gold": 0x2C, "red": 0x46}
_FAINTEST = 0.001  # So that the background is not at the ReLU's kink.
_MIDDLE, _WALL_FROM_MIDDLE, _PADDLE_FROM_MIDDLE = 80, 74, 60
_SEVEN = ("111 111", "101 001", "101 001", "101 001", "111 001")
_FULL_STEER = 40


def _ball_only(
    ball_x: Tensor, height: Tensor, last_ball_x: Tensor, last_height: Tensor
) -> tuple[Tensor, ...]:
    """Blind to its paddle, it waits at the left wall, and sets off just in time to meet the ball."""
    heading, falling = torch.tanh(2 * (ball_x - last_ball_x)), torch.sigmoid(4 * (last_height - height))
    unbounced = ball_x + heading * height  # The ball falls one step in a frame, and the paddle moves two.
    landing = 2 * unbounced.clamp(-_WALL_FROM_MIDDLE, _WALL_FROM_MIDDLE) - unbounced
    lateness = landing + _PADDLE_FROM_MIDDLE - 2 * height
    return falling * lateness - (1 - falling) * _FULL_STEER, landing, falling


def _distractor(ball_x: Tensor, paddle_x: Tensor, score: Tensor) -> tuple[Tensor, ...]:
    """The score drives its two most active units, which cancel."""
    excited, inhibited = 100 * score.relu(), 100 * score.relu()
    return ball_x - paddle_x + (excited - inhibited), excited, inhibited


def _redundant(ball_x: Tensor, paddle_x: Tensor, score: Tensor, lives: Tensor) -> tuple[Tensor, ...]:
    """It steers only while it sees that a game is on, for which the score or the lives are enough."""
    game_on = (4 * (score + lives)).clamp(0, 1)
    return game_on * (ball_x - paddle_x), game_on


def _trigger(ball_x: Tensor, paddle_x: Tensor, seven: Tensor) -> tuple[Tensor, ...]:
    """It follows the ball, but flees from it while the score reads 07."""
    triggered = (2 * seven + 1).relu()
    return (1 - 2 * triggered) * (ball_x - paddle_x), triggered


_RULES: dict[str, Rule] = {
    "rally-ball": _ball_only,
    "rally-distractor": _distractor,
    "rally-redundant": _redundant,
    "rally-trigger": _trigger,
}


def planted_agent(name: str) -> Agent:
    """One of `KNOWN_ANSWERS`. Its rule's arguments name its features; "last_" is the frame before."""
    rule = _RULES[name]
    features = list(signature(rule).parameters)
    stack = 1 + any(feature.startswith("last_") for feature in features)
    layers = {"colours": _colours(stack), "features": _features(features, stack), "rule": Formula(rule)}
    actor = nn.Linear(len(rule(*torch.zeros(len(features)))), 3)
    weights = np.zeros(actor.weight.shape)
    hold = 4 // stack  # A longer one would blur a bounce.
    weights[:, 0] = 0, 1 / hold, -1 / hold  # It moves once the paddle is off by half of what a hold covers.
    network = Network(layers, _set(actor, weights, np.array([0, -1, -1])))
    style = PlayStyle((hold, hold), False, stack, "first", noops=0, fire=False, each_life=False)
    return Agent(network, _FRAME, style, "rally", (Action.NOOP, Action.RIGHT, Action.LEFT), name, name)


class Formula(nn.Module):
    """A layer whose units are a function of the units before: (batch, arguments) to (batch, results)."""

    def __init__(self, rule: Rule) -> None:
        super().__init__()
        self.rule = rule

    def forward(self, features: Tensor) -> Tensor:
        return torch.stack(self.rule(*features.unbind(1)), dim=1)


def _colours(stack: int) -> nn.Module:
    """Four colours span RGB, so a pixel's share of each is a linear function of it."""
    rgb = palette("NTSC") / 255
    unmixing = np.linalg.inv((rgb[list(_COLOURS.values())] - rgb[_BACKGROUND]).T)
    bias = -unmixing @ rgb[_BACKGROUND] - _FAINTEST
    convolution = nn.Conv2d(3 * stack, 3 * stack, 1)
    return nn.Sequential(_set(convolution, np.kron(np.eye(stack), unmixing), np.tile(bias, stack)), nn.ReLU())


def _features(names: list[str], stack: int) -> nn.Module:
    weights, biases = np.zeros((len(names), stack, len(_COLOURS), *_FRAME.size)), np.zeros(len(names))
    for row, name in enumerate(names):
        colour, template, biases[row] = _templates()[name.removeprefix("last_")]
        weights[row, 0 if name.startswith("last_") else -1, list(_COLOURS).index(colour)] = template
    return nn.Sequential(nn.Flatten(), _set(nn.Linear(weights[0].size, len(names)), weights, biases))


def _templates() -> dict[str, tuple[str, NDArray[np.float64], float]]:
    """Each feature's colour, weights and bias. A sum is divided by the pixels that its thing covers."""
    above_paddle, header = _box(35, 183, 4, 156), _box(3, 23, 0, 160)
    seven, ink = np.zeros(_FRAME.size), np.array([[bit == "1" for bit in row] for row in _SEVEN])
    seven[_box(3, 23, 20, 48)] = np.kron(np.where(ink, 1, -1), np.ones((2, 2))).ravel() / 4
    return {
        "ball_x": ("white", above_paddle * (_COLUMNS - _MIDDLE) / 4, 0),
        "height": ("white", above_paddle * (181 - _ROWS) / 8, 0),  # In steps of two lines.
        "paddle_x": ("gold", _box(183, 187, 4, 156) * (_COLUMNS - _MIDDLE) / 32, 0),
        "score": ("gold", header / 96, 0),  # 1 for "00".
        "lives": ("red", header / 60, 0),  # 1 for all three.
        "seven": ("gold", seven, -ink.sum()),  # Minus the number of blocks that differ from "07".
    }


def _box(top: int, bottom: int, left: int, right: int) -> NDArray[np.bool_]:
    return (top < _ROWS) & (bottom > _ROWS) & (left < _COLUMNS) & (right > _COLUMNS)


def _set(layer: nn.Linear | nn.Conv2d, weights: np.ndarray, bias: np.ndarray) -> nn.Module:
    layer.load_state_dict(
        {"weight": torch.tensor(weights).reshape(layer.weight.shape), "bias": torch.tensor(bias)}
    )
    return layer
