"""Jonas and Kording's lesions: which transistors each behaviour cannot do without."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.chip.simulator import Stuck, unpacked
from core.reporting.appendix import Analysis, AnalysisPlot
from core.support.progress import Progress
from oracle.chip.lesions import LesionTable, lesion_table
from oracle.metrics import correlation
from workbench.batch.chip.sources import Behaviour

PAPERS_GAMES = ("donkey_kong", "space_invaders", "pitfall")
PUBLISHED = (1565, 186, 200, 1560), (98, 49, 39)
"""The transistors that are lethal to none, one, two and all of those games; and to each alone."""
_TRIAL_STRETCHES, _STRETCH = 64, 10


@dataclass(frozen=True)
class LesionVerdicts:
    """For each transistor, stuck one way under one behaviour."""

    lethal: tuple[bool, ...]
    disturbs: tuple[float, ...]
    """1 if a game's bus ever differs from the healthy chip's; or how often a small netlist's output does."""


def lesion_verdicts(behaviour: Behaviour, stuck: Stuck, threads: int, progress: Progress) -> LesionVerdicts:
    """A lesion is lethal if the game does not boot, or if a small netlist's last output is wrong."""
    if behaviour.rom:
        table = lesion_table(
            behaviour.rom, stuck, None, behaviour.netlist, threads=threads, progress=progress
        )
        return verdicts_of(table)
    netlist, rng, runs = behaviour.netlist, np.random.default_rng(0), []
    circuit = behaviour.system(0, 0).start.fork(1 + len(netlist.gates))
    circuit.lesion_each(range(len(netlist.gates)), stuck, first_lane=1)
    for _ in range(_TRIAL_STRETCHES):
        circuit.vary_inputs(rng)
        runs.append(circuit.advance(_STRETCH, netlist.bits(behaviour.outputs[0])))
    pins = unpacked(np.concatenate(runs), circuit.lanes)
    wrong = (pins[1:] != pins[0]).any(axis=2) | circuit.rung[1:, None]
    return LesionVerdicts(tuple(wrong[:, -1].tolist()), tuple(wrong.mean(axis=1).tolist()))


def verdicts_of(table: LesionTable) -> LesionVerdicts:
    differs = (table.first_difference >= 0).astype(float)
    return LesionVerdicts(tuple((~table.boots).tolist()), tuple(differs.tolist()))


def lesion_analysis(
    behaviours: Sequence[Behaviour], verdicts: Mapping[Stuck, Sequence[LesionVerdicts]]
) -> Analysis:
    """The published counts stand beside ours only for the paper's games."""
    names = [each.name for each in behaviours]
    counts, alone = {}, {}
    if sorted(names) == sorted(PAPERS_GAMES):
        counts["published"] = list(PUBLISHED[0])
        alone["published"] = [PUBLISHED[1][PAPERS_GAMES.index(name)] for name in names]
    for stuck, own in verdicts.items():
        kills = np.array([each.lethal for each in own])
        counts[f"stuck {stuck}"] = np.bincount(kills.sum(axis=0), minlength=len(names) + 1).tolist()
        alone[f"stuck {stuck}"] = kills[:, kills.sum(axis=0) == 1].sum(axis=1).tolist()

    lethal = np.array([each.lethal for each in verdicts["off"]])
    disturbs = np.array([each.disturbs for each in verdicts["off"]])
    single = lethal.sum(axis=0) == 1
    text = (
        "Each transistor is stuck off, and then on, from power-on. That is lethal unless two VSYNCs come "
        "200 to 330 scanlines apart, within 1.2 times the healthy chip's time. Nothing was tuned to the "
        "published counts, which the paper gives for transistors that were forced on."
        if behaviours[0].rom
        else "Each transistor is stuck off, and then on. That is lethal if a run ends on a wrong output."
    )
    several = len(names) > 1
    if several:
        text += (
            f" Of the {single.sum()} that are lethal to one game alone when stuck off, "
            f"{(disturbs.sum(axis=0)[single] > 1).sum()} also disturb another."
        )
    columns = [f"{count} of {len(names)}" for count in range(len(names) + 1)]
    plots = [
        AnalysisPlot.of(
            "bars", title, list(rows.values()), list(rows), columns=across, labels=("", "transistors")
        )
        for title, rows, across in (("Lethal to", counts, columns), ("Lethal to one alone", alone, names))
    ]
    headings = ("Lethal to", *columns, *(f"only {name}" for name in names if several))
    rows = [(name, *(f"{count:,}" for count in counts[name] + alone[name] * several)) for name in counts]
    return Analysis(
        "Lesions",
        text,
        tuple(plots[: 1 + several]),
        "whether a transistor that is stuck off ever changes the bus"
        if behaviours[0].rom
        else "how often a transistor that is stuck off changes the output",
        "Pearson's r",
        round(correlation(1.0 * lethal.ravel(), disturbs.ravel()), 4) if np.ptp(disturbs) else None,
        table=(headings, *rows),
    )
