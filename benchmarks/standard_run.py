"""CPU seconds of `vcs-workbench score --states 2` on some games, beside those of another checkout.

    git worktree add ../release ca0cb32
    python -m benchmarks.standard_run ../release study

Both sides run at once, so that a change in the machine's speed reaches both. They have their kernels
compiled, and start with no results and no recorded play. Each runs all of its own methods, so those that only
one side has are named. Importing and exporting are paid once in a run, and weigh less the more games it has.
"""

import argparse
import json
import math
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import workbench as wb

ROUNDING = 1e-6
WARM_UP = "--games", "pong", "--states", "1", "--methods", "saliency,attribution_patching,connectomics,rise"


def score(checkout: Path, scratch: Path, out: Path, *options: str) -> float:
    """The CPU seconds of the command and its worker."""
    folders = {
        "NUMBA_CACHE_DIR": scratch,
        "MPLCONFIGDIR": scratch,
        "XDG_CACHE_HOME": out,
        "PYTHONPATH": checkout,
    }
    environment = os.environ | {name: str(folder) for name, folder in folders.items()}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "workbench", "score", "--jobs", "1", "--out", str(out), *options]
    process = subprocess.Popen(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL)
    _, process.returncode, used = os.wait4(process.pid, 0)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return used.ru_utime + used.ru_stime


def methods_in(out: Path) -> set[str]:
    return {record["method"] for record in json.loads((out / "records.json").read_text("utf-8"))["records"]}


def scores_of(board: wb.Leaderboard) -> dict[tuple, tuple]:
    return {
        (each.method, each.naive, each.origin): (each.score.F, each.score.S, each.score.M)
        for each in board.records
        if each.score
    }


def gap(ours: tuple, shipped: tuple | None) -> float:
    """The largest difference between two records' scores. It is infinite if only one of them has a score."""
    if shipped is None or [each is None for each in ours] != [each is None for each in shipped]:
        return math.inf
    return max((abs(a - b) for a, b in zip(ours, shipped, strict=True) if a is not None), default=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path, help="The checkout to compare with.")
    parser.add_argument("games", nargs="+")
    parser.add_argument("--methods", help="As for `score`; by default all.")
    given = parser.parse_args()
    options = ["--games", ",".join(given.games), "--states", "2"]
    options += ["--methods", given.methods] if given.methods else []
    checkouts = Path(__file__).parents[1], given.other.resolve()
    with TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        here, there = sides = Path(folder, "here"), Path(folder, "there")
        list(pool.map(lambda code, side: score(code, side, side / "warm-up", *WARM_UP), checkouts, sides))
        ours, other = pool.map(lambda code, side: score(code, side, side / "run", *options), checkouts, sides)
        print(f"{ours:.0f} CPU s against {other:.0f}: {ours / other:.3f}")
        methods, other_methods = methods_in(here / "run"), methods_in(there / "run")
        print(f"only here: {sorted(methods - other_methods)}; only there: {sorted(other_methods - methods)}")
        made, shipped = (scores_of(wb.load_leaderboard(each)) for each in (here / "run", "standard"))
    gaps = {task: gap(scores, shipped.get(task)) for task, scores in made.items()}
    same, widest = [*gaps.values()].count(0), max(gaps.values())
    print(f"Of {len(made):,} records, {same:,} have the shipped scores to the last bit.")
    apart = Counter(method for (method, *_), each in gaps.items() if each > ROUNDING)
    print(f"Over {ROUNDING} apart, as some are on another processor: {dict(apart)}; at most {widest:.2g}")


if __name__ == "__main__":
    main()
