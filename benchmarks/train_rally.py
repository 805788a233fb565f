"""Train the agent "rally" to imitate a teacher, and write its weights.

The teacher reads RAM, and steers towards where the ball is about to be. The network sees only the screen,
and learns the teacher's logits and discounted return by least squares. On one machine and one build of torch,
a seed always gives the same file.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from core.agent.agent import Agent, PlayStyle
from core.agent.network import Network
from core.agent.preprocessing import Preprocessing
from core.agent.saving import save_agent
from core.agent.sources import SHIPPED
from core.vcs.console.console import Console
from resources.palettes import palette

HOLD, STACK, STRETCH, BATCH = 4, 4, 8, 64
DISCOUNT = 0.99 ** (1 / HOLD)
PADDLE_LEVEL = 72
STYLE = PlayStyle((HOLD, HOLD), stack=STACK, padding="first", fire=False, each_life=False)


def teacher(console: Console) -> list[float]:
    """The logits of NOOP, FIRE, RIGHT and LEFT, and then the return if it never misses again."""
    paddle_x, ball_x, ball_y = console.ram[:3].tolist()
    dx, dy = console.ram[3:5].view(np.int8).tolist()
    steer = 6 * np.tanh((ball_x + 2 + HOLD * dx - (paddle_x + 16)) / 20)
    wait = (PADDLE_LEVEL - dy * ball_y) % (2 * PADDLE_LEVEL + 1)
    wait = wait if dy < 0 or ball_y < PADDLE_LEVEL else PADDLE_LEVEL + 80 - ball_y  # After a miss, a serve.
    return [1, -3, steer, -steer, DISCOUNT**wait / (1 - DISCOUNT ** (2 * PADDLE_LEVEL))]


def lessons(count: int, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Successive frames, uint8 (count, 84, 84), and the teacher's answer to each, (count, 5).

    Half of the stretches are played at random, so that the network also learns to recover.
    """
    console, frames, answers, preprocess = Console("rally"), [], [], Preprocessing()
    for index in range(count):
        if index % STRETCH == 0:
            stray = random.integers(4) if random.random() < 0.5 else None
        if console.game_over:
            console.reset()
            console.poke("score", int(str(random.integers(100)), 16))
        choice = np.argmax(teacher(console)[:4] + random.gumbel(size=4)) if stray is None else stray
        for _ in range(HOLD):
            before = console.screen
            console.step(console.rom.game.minimal_actions[choice])
        view = palette(console.tv_format).take([before, console.screen], axis=0).max(axis=0)
        frames.append(preprocess(torch.from_numpy(view))[0].byte())
        answers.append(teacher(console))
    return torch.stack(frames), torch.tensor(answers, dtype=torch.float32)


def untrained() -> Network:
    """Two convolutions and a dense layer, on four standard frames."""
    layers = {
        "conv1": nn.Sequential(nn.Conv2d(STACK, 16, 8, 4), nn.ReLU()),
        "conv2": nn.Sequential(nn.Conv2d(16, 32, 4, 2), nn.ReLU()),
        "dense": nn.Sequential(nn.Flatten(), nn.Linear(32 * 9 * 9, 32), nn.ELU()),
    }
    return Network(layers, nn.Linear(32, 4), nn.Linear(32, 1))


def train(seed: int, count: int, steps: int) -> Network:
    torch.manual_seed(seed)
    frames, answers = lessons(count, np.random.default_rng(seed))
    network = untrained()
    with torch.no_grad():
        network.actor.bias[:], network.critic.bias[:] = answers.mean(0).split([4, 1])
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps)
    for step in range(steps):
        latest = torch.randint(STACK - 1, count, (BATCH,))
        decision = network(frames[latest[:, None] + torch.arange(1 - STACK, 1)] / 255)
        loss = (torch.column_stack([decision.logits, decision.value]) - answers[latest]).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 250 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lessons", type=int, default=20_000, help="decisions to record")
    parser.add_argument("--steps", type=int, default=3000, help="of the optimiser")
    parser.add_argument("--out", type=Path, default=SHIPPED / "rally.safetensors")
    options = parser.parse_args()
    torch.set_num_threads(1)  # The order of sums, and so the weights, would depend on the cores.
    network = train(options.seed, options.lessons, options.steps)
    save_agent(Agent(network, style=STYLE, game="rally"), options.out)


if __name__ == "__main__":
    main()
