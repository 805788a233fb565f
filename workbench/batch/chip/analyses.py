"""Seven analyses of Jonas and Kording (2017), made by the usual methods on a whole circuit, and scored.

The eighth is in `lesion_counts`. No figure holds a place on the die, or says which node is wired to which.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.chip.causes import ChipCause
from core.chip.luminance import beam_luminance
from core.chip.system import LUMINANCE, ChipSystem
from core.reporting.appendix import Analysis, AnalysisPlot
from core.study.protocol import Protocol
from core.study.recordings import STRIDE
from core.study.results import Explanation
from core.study.study import Study
from core.study.subject import Access, Subject
from core.study.task import Task
from core.vcs.hardware.machine import CYCLES_PER_LINE
from methods.components import decompose
from methods.observing import spread, standardise
from oracle.chip.activity import flip_effects
from oracle.chip.structure import wiring
from oracle.classes import by_class, trace_classes
from oracle.metrics import correlation
from oracle.oracle import Oracle
from oracle.protocols.by_class import classes_of
from workbench.batch.chip.sources import Behaviour
from workbench.evaluation import Evaluator

_SCANLINE, _LINES_SEARCHED = 2 * CYCLES_PER_LINE, 330
_PIXEL_EPISODE = 10_000
"""Half-cycles, or a quarter of a frame. The usual episodes can miss every lit pixel."""
_CURVES, _WORD_LENGTH, _GRANGER_ORDER, _COMPONENTS = 5, 64, 4, 6
_RASTER_NODES, _RASTER_BIN = 60, 6
_SIGNALS = (
    *("cp1", "cclk", "rw", "sync", "rdy", "clock1", "clock2", "t2", "t3", "t4", "t5"),
    *("ab0", "ab7", "ab12", "db0", "db7", "ir0", "ir7", "pcl0", "a0", "x0", "y0", "p0", "p1", "p7"),
)
"""Twenty-five, as in the paper, but of our own choice: clocks, pins, timing and some bits of registers."""
_SITES = {"status": "p[0-7]", "registers": "[xys][0-7]", "accumulator": "a[0-7]"}


class Bench:
    """One behaviour of a circuit, with all its gate nodes and pins, and the truths that analyses share."""

    def __init__(self, behaviour: Behaviour, protocol: Protocol, threads: int) -> None:
        self.behaviour, self.protocol, self.threads = behaviour, protocol, threads
        self.system, self.netlist = behaviour.system(protocol.seed, 0), behaviour.netlist
        self.task = self.system.task(behaviour.outputs[0])

    def explain(self, method: str, task: Task | None = None, **options: Any) -> Explanation:
        task = task or self.task
        budget = 2 * task.horizon * (len(task.causes) + 1)  # So that no node is left out.
        evaluator = Evaluator(self.protocol, Oracle(task, self.threads))
        return evaluator.explain(Study(task), method, budget=budget, **options)

    @cached_property
    def classes(self) -> NDArray[np.intp]:
        return classes_of(self.task)

    @cached_property
    def levels(self) -> NDArray[np.int16]:
        """What the methods see, (episodes, steps, nodes)."""
        return self.system.recordings((), "methods").of(self.system.layer)

    @cached_property
    def wires(self) -> NDArray[np.bool_]:
        return wiring(self.netlist, self.netlist.observable)

    @cached_property
    def moments(self) -> list[ChipSystem]:
        """In both phases of the clock, since most nodes are listened to in only one."""
        return [each.later(phase) for each in self.system.moments("held-out") for phase in (0, 1)]

    @cached_property
    def reach(self) -> NDArray[np.float64]:
        """The share of those moments at which flipping each node changes the output."""
        oracles = (Oracle(self.task.on(moment), self.threads) for moment in self.moments)
        return np.mean([oracle.effects().importance() > 0 for oracle in oracles], axis=0)

    @property
    def reach_in_words(self) -> str:
        return f"how often a node's flip changes {self.task.output}, at {len(self.moments)} held-out moments"

    def map_score(self, said: NDArray, true: NDArray) -> tuple[str, float | None]:
        said, true = by_class(said, self.classes), by_class(true, self.classes)
        return "Pearson's r", round(correlation(said, true), 4) if np.ptp(true) else None


def graph_score(said: NDArray, true: NDArray, classes: NDArray[np.intp]) -> tuple[str, float | None, float]:
    """The measure, the score and that of chance, on the pairs of different classes."""
    from sklearn.metrics import average_precision_score

    apart = ~np.eye(len(np.unique(classes)), dtype=bool)
    said, true = by_class(said, classes)[apart], by_class(true, classes)[apart] > 0
    if not true.any():
        return "Average precision", None, 0.0
    precision = float(average_precision_score(true, said))
    return "Average precision", round(precision, 4), round(float(true.mean()), 4)


def connectome(bench: Bench) -> Analysis:
    from scipy.sparse.csgraph import shortest_path

    said, furthest = bench.explain("connectomics").values, 8
    hops = np.minimum(shortest_path(bench.wires, unweighted=True), furthest).astype(int)
    found = np.bincount(hops.ravel(), said.ravel() > 0, furthest + 1)[1:]
    pairs = np.bincount(hops.ravel(), minlength=furthest + 1)[1:]
    columns, across = [*map(str, range(1, furthest)), "more"], "wires from the source to the target"
    return Analysis(
        "Connectome",
        "`connectomics` flips each node at one moment, and draws an edge to every node that differs after "
        "the half-cycle. A flip runs on through many gates, and stops at any that is shut just then. The "
        "paper starts from the wiring, and sorts it into types.",
        (
            AnalysisPlot.of(
                "bars", "Edges found", found, ["found"], columns=columns, labels=(across, "edges")
            ),
            AnalysisPlot.of(
                "bars",
                "Pairs that it joins",
                found / pairs.clip(1),
                ["joined"],
                columns=columns,
                labels=(across, "share of pairs"),
            ),
        ),
        "the netlist's wiring",
        *graph_score(said, bench.wires, bench.classes),
    )


def tuning(bench: Bench) -> Analysis:
    task = _lit_pixel(bench) if bench.behaviour.rom else bench.task
    said, true = bench.explain("tuning", task).values, Oracle(task, bench.threads).effects().importance()
    y = task.system.recorded_output(task.output)[:, task.horizon :]
    read = np.isfinite(y)
    levels = task.system.recordings((), "methods").of(task.causes)[:, : -task.horizon][read]
    values, which, counts = np.unique(y[read], return_inverse=True, return_counts=True)
    curves = np.array([levels[which == each].mean(axis=0) for each in range(len(values))])
    depth = counts @ (curves - levels.mean(axis=0)) ** 2 / spread(levels) ** 2
    _, firsts = np.unique(trace_classes(levels, up_to_inversion=True), return_index=True)
    shown = firsts[np.argsort(-depth[firsts], kind="stable")[:_CURVES]]
    names = [f"{task.causes[node]}{', a cause' * bool(true[node])}" for node in shown]
    labels = str(task.output), "share of the time that it is high"
    return Analysis(
        "Tuning curves",
        f"`tuning` predicts {task.output} from each node's level {task.horizon} half-cycles before. "
        f"The figure has the {len(shown)} nodes that look most tuned. Of all the nodes, "
        f"{np.count_nonzero(said)} still predict in play that their curves were not fitted to. At the moment "
        f"tested {np.count_nonzero(true)} are causes, and {np.count_nonzero(said * true)} are both.",
        (AnalysisPlot.of("lines", "The most tuned nodes", curves.T[shown], names, x=values, labels=labels),),
        f"the effect of a node's flip on {task.output}, at one moment",
        *bench.map_score(said, true),
    )


def _lit_pixel(bench: Bench) -> Task:
    """The first moment from which the beam, a scanline later, has just drawn a lit pixel after a dark one.

    If a frame has none, it is the last that was tried.
    """
    ahead, stride, before, waited = bench.system.start.fork(), 8, np.inf, 0
    ahead.advance(_SCANLINE)
    while (now := beam_luminance(ahead)) <= before and waited < _LINES_SEARCHED * _SCANLINE:
        ahead.advance(stride)
        before, waited = now, waited + stride
    activity = replace(bench.system.activity, steps=_PIXEL_EPISODE)
    return replace(bench.system.later(waited), steps=_SCANLINE, activity=activity).task(LUMINANCE)


def spike_words(bench: Bench) -> Analysis:
    said, edges = bench.explain("correlations").values, np.linspace(0, 1, 11)
    apart = bench.classes[:, None] != bench.classes
    counts = np.array(
        [np.histogram(said[apart & kind].clip(0, 1), edges)[0] for kind in (bench.wires, ~bench.wires)]
    )

    spikes = (np.diff(bench.levels, axis=1) > 0).reshape(-1, len(bench.classes))
    rates = spikes.mean(axis=0)
    words = spikes[:, np.argsort(abs(rates - rates.mean()), kind="stable")[:_WORD_LENGTH]]
    shuffled = np.random.default_rng(bench.protocol.seed).permuted(words, axis=0)
    sizes = [each.sum(axis=1) for each in (words, shuffled)]
    shares = [np.bincount(each, minlength=np.max(sizes) + 1) / len(each) for each in sizes]
    return Analysis(
        "Correlations and spike words",
        "`correlations` joins two nodes by how one follows the other a half-cycle later. A spike is a node "
        f"going high, and a word is the spikes of the {words.shape[1]} nodes nearest the mean rate in one "
        "half-cycle.",
        (
            AnalysisPlot.of(
                "lines",
                "Pairs of nodes",
                counts / counts.sum(axis=1, keepdims=True).clip(1),
                ["wired", "not wired"],
                x=(edges[1:] + edges[:-1]) / 2,
                labels=("size of the correlation", "share of pairs"),
            ),
            AnalysisPlot.of(
                "bars",
                "Spike words",
                shares,
                ["recorded", "shuffled"],
                labels=("spikes in a word", "share of words"),
                logarithmic="y",
            ),
        ),
        "the netlist's wiring",
        *graph_score(said, bench.wires, bench.classes),
    )


def field_potentials(bench: Bench) -> Analysis:
    said = bench.explain("field_potentials")
    spectra = said.extras["spectra"]
    plot = AnalysisPlot.of(
        "lines",
        "Spectra at the electrodes most coherent with the output",
        spectra.values[:, 1:],
        [f"over {name}" for name in spectra.names],
        x=np.asarray(spectra.x)[1:],
        labels=("frequency, per half-cycle", spectra.y_label),
        logarithmic="x",
    )
    return Analysis(
        "Field potentials",
        "`field_potentials` pools the activity around each node on the die, under a Gaussian of the paper's "
        f"width, and weighs the node by how much of that rhythm {bench.task.output} shares.",
        (plot,),
        bench.reach_in_words,
        *bench.map_score(said.values, bench.reach),
    )


def granger(bench: Bench) -> Analysis:
    sites = _sites(bench)
    causes = tuple(cause for own in sites.values() for cause in own)
    task = bench.task.replace(causes=causes)
    said = bench.explain("granger", task, order=_GRANGER_ORDER).values
    columns = bench.system.columns(task.causes)
    true = np.zeros(said.shape, bool)
    for moment in bench.moments:
        for lag in range(1, _GRANGER_ORDER + 1):
            flips = flip_effects(replace(moment, steps=lag), causes, threads=bench.threads)
            true |= flips.changed[:, columns] & ~flips.ringing[:, None]
    np.fill_diagonal(true, False)
    members = np.repeat(np.eye(len(sites)), [len(own) for own in sites.values()], axis=0)
    means, names = members / members.sum(axis=0), list(sites)
    return Analysis(
        "Granger causality",
        f"`granger` asks whether the last {_GRANGER_ORDER} half-cycles of one node help to predict another, "
        f"among {len(task.causes)} named nodes. Each square is the share of pairs with an edge from one site "
        "to another.",
        tuple(
            AnalysisPlot.of(
                "matrix", title, means.T @ edges @ means, names, columns=names, labels=("to", "from")
            )
            for title, edges in (("Found", said > 0), ("True", true))
        ),
        f"whether a flip changes the target within {_GRANGER_ORDER} half-cycles, at any held-out moment",
        *graph_score(said, true, bench.classes[columns]),
    )


def _sites(bench: Bench) -> dict[str, list[ChipCause]]:
    """The paper's parts of the 6502. A small netlist's nodes are grouped by their names."""
    sites: dict[str, list[ChipCause]] = {}
    for cause in bench.system.layer:
        if not bench.behaviour.rom:
            found = [cause.name.rstrip("0123456789")]
        elif cause.index in bench.netlist.decode_lines:
            found = ["decoder"]
        else:
            names = bench.netlist.names_of(cause.index)
            found = [site for site, form in _SITES.items() if any(re.fullmatch(form, it) for it in names)]
        for site in found[:1]:
            sites.setdefault(site, []).append(cause)
    return dict(sorted(sites.items()))


def whole_chip(bench: Bench) -> Analysis:
    said = bench.explain("whole_state")
    raster = said.extras["activity, z-scored"]
    shown = slice(None, None, -(-len(raster.values) // _RASTER_NODES))
    binned = raster.values[shown].reshape(len(raster.names[shown]), -1, _RASTER_BIN).mean(axis=2)
    labels = f"time, in bins of {_RASTER_BIN} half-cycles", f"{len(binned)} of the nodes"
    plot = AnalysisPlot.of(
        "matrix", "Activity, z-scored", binned.clip(-2, 2).round(1), raster.names[shown], labels=labels
    )
    return Analysis(
        "Whole-chip recording",
        "`whole_state` records every node at once, and weighs each by how much it varies.",
        (plot,),
        bench.reach_in_words,
        *bench.map_score(said.values, bench.reach),
    )


def components(bench: Bench) -> Analysis:
    subject = Subject(bench.task, Access.OBSERVE, threads=bench.threads)
    levels = bench.system.recordings((), "held-out").moments(bench.task.causes)[::STRIDE]
    courses = standardise(decompose(subject, "nmf", _COMPONENTS, bench.protocol.seed).encode(levels))
    names = _SIGNALS if bench.behaviour.rom else [cause.name for cause in bench.system.layer[: len(_SIGNALS)]]
    columns = bench.system.columns([bench.system.as_cause(name) for name in names])
    moving = (columns >= 0) & (np.ptp(levels[:, columns], axis=0) > 0)
    signals = standardise(levels[:, columns[moving]])
    shuffled = np.random.default_rng(bench.protocol.seed).permutation(signals)
    found, by_chance = (courses.T @ each / len(each) for each in (signals, shuffled))
    score, chance = (round(float(abs(each).max(axis=0).mean()), 4) for each in (found, by_chance))
    rows = [f"component {number + 1}" for number in range(len(found))]
    return Analysis(
        "Non-negative factors",
        f"The factorisation of `dim_reduction` finds {len(found)} components of all nodes' activity. Each of "
        f"{moving.sum()} known signals is then matched with the component that follows it best in held-out "
        "play.",
        (
            AnalysisPlot.of(
                "matrix", "Correlation with known signals", found, rows, columns=np.array(names)[moving]
            ),
        ),
        "the signals that the nodes' names stand for",
        "Mean best |r|",
        score,
        chance,
    )


ANALYSES: tuple[Callable[[Bench], Analysis], ...] = (
    connectome,
    tuning,
    spike_words,
    field_potentials,
    granger,
    whole_chip,
    components,
)
