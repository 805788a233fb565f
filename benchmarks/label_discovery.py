"""Checks the published labels of 42 games, and counts how many verified positions discovery finds again.

A position is found again if discovery, which sees no labels, calls the same cell a position on the same axis.
So that naming every cell cannot win, the positions that it finds are put to the check as well.
"""

import argparse
from collections import Counter

from oracle.labels.discovery import discover_labels
from oracle.labels.verification import check_labels, position_checks
from resources.labels import labelled_games


def measure(game: str) -> tuple[Counter[str], list[str]]:
    """The counts for one game, and a line for each wrong label and each missed position."""
    found = [label for label in discover_labels(game) if label.role == "position"]
    axes = {label.cell: label.axis for label in found}
    checks = check_labels(game)
    verified = position_checks(checks)
    missed = [check for check in verified if axes.get(check.label.cell) != check.axis]
    counts = Counter(str(check.verdict) for check in checks)
    counts["verified positions"], counts["found again"] = len(verified), len(verified) - len(missed)
    counts["discovered positions"] = len(found)
    counts["of those verified"] = len(position_checks(check_labels(game, found)))
    wrong = [str(check) for check in checks if check.verdict == "wrong"]
    return counts, wrong + [f"missed {check}" for check in missed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=labelled_games())
    total: Counter[str] = Counter()
    for game in parser.parse_args().games:
        counts, remarks = measure(game)
        total.update(counts)
        recall = f"{counts['found again']} of {counts['verified positions']} found again"
        precision = f"{counts['of those verified']} of {counts['discovered positions']} discovered verify"
        print(f"{game}: {recall}, {precision}", *remarks, sep="\n    ", flush=True)
    for name, count in total.items():
        print(f"{name:22}{count:5}")
    print(f"{'share found again':22}{total['found again'] / max(total['verified positions'], 1):5.0%}")


if __name__ == "__main__":
    main()
