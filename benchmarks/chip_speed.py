"""Half-cycles per CPU second of the 6502's transistors, each chip in a console of its own.

512 chips with different lesions should cost at most six times one healthy chip. All take turns, so that they
meet the same load.
"""

import argparse
from functools import partial
from statistics import median

import numpy as np

from benchmarks.timing import seconds
from core.chip.coupled import ConsoleChip
from core.vcs.console.console import Console

HALF_CYCLES = 1000
MOST_RATIO = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--netlist", help="A folder with the three files of visual6502.")
    parser.add_argument("--game", default="space_invaders")
    parser.add_argument("--turns", type=int, default=7)
    arguments = parser.parse_args()
    one = ConsoleChip(Console(arguments.game), arguments.netlist)
    chips = {"one healthy chip": one, "512 healthy chips": one.fork(512)}
    broken = np.random.default_rng(0).choice(len(one.netlist.gates), 512, replace=False).tolist()
    for stuck in "off", "on":
        chips[f"512 lesions, stuck {stuck}"] = lanes = one.fork(512)
        lanes.lesion_each(broken, stuck)
    turns = [
        [seconds(partial(chip.advance, HALF_CYCLES)) for chip in chips.values()]
        for _ in range(1 + arguments.turns)
    ]
    times = np.array(turns[1:]).T  # The first turn loads the kernels.
    ratios = [median(each / times[0]) for each in times]
    for name, each, ratio in zip(chips, times, ratios, strict=True):
        print(f"{name:24}{HALF_CYCLES / median(each):8,.0f} half-cycles/s{ratio:6.1f} times one chip")
    if max(ratios) > MOST_RATIO:
        raise SystemExit(f"That is more than {MOST_RATIO} times.")


if __name__ == "__main__":
    main()
