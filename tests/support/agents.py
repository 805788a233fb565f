"""Small agents of our own, and baby-a3c's where a copy lies beside the checkout."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from torch import nn

from core.agent.agent import Agent, PlayStyle
from core.agent.network import Network
from core.agent.preprocessing import Preprocessing

FOLDER = Path(__file__).parents[3] / "shared/data/baby-a3c"
needs_baby_a3c = pytest.mark.skipif(not FOLDER.is_dir(), reason="There is no ../shared/data/baby-a3c.")


def small_agent(seed=0, game="rally", **style):
    """Untrained, with every kind of memory: a recurrent state, a stack, a maximum and a random stream."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        layers = {"conv": nn.Sequential(nn.Conv2d(2, 3, 4, 4), nn.Tanh()), "gru": nn.GRUCell(75, 8)}
        network = Network(layers, nn.Linear(8, 4), nn.Linear(8, 1))
        for weights in network.parameters():
            nn.init.normal_(weights, std=0.8)
    style = PlayStyle(**{"hold": (2, 4), "stack": 2, "noops": 3} | style)
    return Agent(network, Preprocessing((20, 20), grey="stretched"), style, game, name="small")


def with_small_outputs(agent, q_values):
    """Its outputs lie as close together as a DQN's."""
    network = deepcopy(agent.network)
    network.q_values = q_values
    for weights in network.actor.parameters():
        weights.data /= 10_000
    return replace(agent, network=network)


def baby_a3c_weights(actions=6):
    """Untrained, under the names of baby-a3c's files."""
    parts = {f"conv{n}": nn.Conv2d(1 if n == 1 else 32, 32, 3) for n in range(1, 5)}
    heads = {"actor_linear": nn.Linear(256, actions), "critic_linear": nn.Linear(256, 1)}
    return nn.ModuleDict(parts | {"gru": nn.GRUCell(800, 256)} | heads).state_dict()
