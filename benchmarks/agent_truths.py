"""What one moment of an agent's play costs to explain: the redraw truth, and the maps of a live overlay.

    python -m benchmarks.agent_truths [AGENT...]

An agent is a name or a file, and by default the one for Rally. The times are CPU time on one thread.
"""

import sys
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import torch

import workbench as wb
from benchmarks.timing import seconds
from core.agent.moment import seeded_play

MOMENTS, APART = 8, 25
TARGET = 0.2  # Seconds.
METHODS = ("saliency", "grad_cam", "object_saliency", "perturbation")


def main() -> None:
    torch.set_num_threads(1)
    calls = {"redraw truth": wb.redraw_truth} | {id: partial(wb.saliency_map, id) for id in METHODS}
    print(f"{'agent':16}{'':18}{'median':>9}{'slowest':>9}{f'of {TARGET} s':>10}")
    for source in sys.argv[1:] or ["rally"]:
        agent = wb.load_agent(source)
        play = seeded_play(agent, wb.load_rom(agent.game), np.random.default_rng(0))
        first, *moments = islice(play, APART, APART * (MOMENTS + 2), APART)
        for name, call in calls.items():
            call(first)  # It loads kernels and libraries.
            times = [seconds(partial(call, replace(each))) for each in moments]  # A copy has drawn nothing.
            median, slowest = 1000 * np.median(times), 1000 * max(times)
            print(f"{agent.name:16}{name:18}{median:6.0f} ms{slowest:6.0f} ms{max(times) / TARGET:10.0%}")


if __name__ == "__main__":
    main()
