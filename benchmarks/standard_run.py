"""CPU seconds of `vcs-workbench score --states 2` on some games, beside those of another checkout.

    git worktree add ../release ca0cb32
    python -m benchmarks.standard_run ../release pong seaquest hero ms_pacman

Both sides have their kernels compiled, and start with no results and no recorded play. Each runs all of its
own methods, so those that only one side has are named. Importing and exporting are paid once in a run, and
weigh less the more games it has.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

WARM_UP = "--games", "pong", "--states", "1", "--methods", "saliency,attribution_patching,connectomics,rise"


def score(checkout: Path, kernels: str, *options: str) -> tuple[float, set[str]]:
    """The CPU seconds of the command and its worker, and the methods that it scored."""
    with TemporaryDirectory() as fresh:
        folders = {"NUMBA_CACHE_DIR": kernels, "MPLCONFIGDIR": kernels, "XDG_CACHE_HOME": fresh}
        environment = os.environ | folders | {"PYTHONPATH": str(checkout)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [sys.executable, "-m", "workbench", "score", "--jobs", "1", "--out", fresh, *options]
        before = _children_seconds()
        subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL, check=True)
        records = json.loads(Path(fresh, "records.json").read_text("utf-8"))["records"]
    return _children_seconds() - before, {record["method"] for record in records}


def _children_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path, help="The checkout to compare with.")
    parser.add_argument("games", nargs="+")
    parser.add_argument("--methods", help="As for `score`; by default all.")
    parser.add_argument("--turns", type=int, default=2)
    given = parser.parse_args()
    options = ["--games", ",".join(given.games), "--states", "2"]
    options += ["--methods", given.methods] if given.methods else []
    with TemporaryDirectory() as our_kernels, TemporaryDirectory() as other_kernels:
        turn = [(Path(__file__).parents[1], our_kernels), (given.other.resolve(), other_kernels)]
        for side in turn:
            score(*side, *WARM_UP)
        for _ in range(given.turns):
            (ours, methods), (other, other_methods) = (score(*side, *options) for side in turn)
            print(f"{ours:6.1f} CPU s against {other:6.1f}: {ours / other:.2f}", flush=True)
            for side, alone in (("here", methods - other_methods), ("there", other_methods - methods)):
                if alone:
                    print(f"       only {side}: {', '.join(sorted(alone))}")


if __name__ == "__main__":
    main()
