"""The appendix of a run on an agent: methods against the control, and the truths against each other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from core.agent.moment import AgentMoment
from core.reporting.appendix import Analysis, AnalysisPlot
from core.reporting.leaderboard import Difference, Interval, Leaderboard, LeaderboardRow
from core.study.method import CONSTANT, ORACLE
from core.support.errors import NotApplicable
from oracle.agent.closed_loop import ClosedLoopTruth
from oracle.metrics import correlation
from oracle.protocols.by_object import BY_MEAN
from workbench.agent_maps import saliency_map
from workbench.batch.agent.sources import WEIGHT_ON
from workbench.batch.agent.survey import ByName, MomentTruths, Survey
from workbench.batch.export.text import number, span
from workbench.batch.pairs import compare_rows

_RESAMPLES = 1000
_FEWEST_MOMENTS = 6
"""For a correlation over an object's moments."""
_PICTURED = ("perturbation", "grad_cam", "saliency")
_Metrics = Mapping[int, Mapping[str, float]]
"""A method's F and secondary metrics, by the moment at which they are defined."""


def against_the_control(board: Leaderboard, truth: str, things: str, *, of_pixels: bool) -> Analysis:
    """Its own score is the best method's lead."""
    control, table, leads = _metrics(board, CONSTANT), [], []
    for row in _methods(board):
        leads.append(lead := compare_rows(board, row.id, CONSTANT).overall)
        table.append((row.id, number(row.F), *_in_words(lead)))
        if of_pixels:
            own = _metrics(board, row.id)
            gaps = [own[each][BY_MEAN] - control[each]["F"] for each in own]
            table[-1] += _in_words(Difference(row.id, CONSTANT, *_estimate(fmean, gaps, board.protocol.seed)))
    constant = next(row.F for row in board.methods if row.id == CONSTANT)
    ahead = [each.method for each in leads if each.verdict == "ahead"]
    text = (
        f"The constant ranking gives the {things} the same weights at every moment, and scores "
        f"{number(constant)} in faithfulness. Ahead of it by the whole interval: "
        f"{', '.join(ahead) or 'no method'}. "
        "Leads are paired by moment, with no correction for the number of methods."
    )
    headings = ("Method", "Faithfulness", "Lead", "95% interval", "Verdict")
    if of_pixels:
        text += " A sum favours large objects, so the last columns take a map's mean on each object instead."
    best = max(leads, key=lambda each: each.difference, default=None)
    return Analysis(
        "Against the constant ranking",
        text,
        (),
        f"the {truth} truth",
        "Best lead in F",
        best.difference if best else None,
        interval=best.interval if best else None,
        table=(headings + ("Lead by the mean", "95% interval", "Verdict") * of_pixels, *table)
        if table
        else (),
    )


def when_it_matters(board: Leaderboard) -> Analysis:
    """Its own score is the best method's."""
    true, found = _metrics(board, ORACLE), {}
    for row in _methods(board):
        if result := _over_time(_metrics(board, row.id), true, board.protocol.seed):
            found[row.id] = result
    ranked = sorted(found.items(), key=lambda pair: -pair[1][0])
    score, interval = ranked[0][1] if ranked else (None, None)
    rows = [(id, number(rho), span(bounds)) for id, (rho, bounds) in ranked]
    return Analysis(
        "When an object matters",
        "Does a method's weight on an object rise at the moments when that object matters more? This is "
        "Spearman's correlation over the moments, averaged over the objects whose truth varies in "
        f"{_FEWEST_MOMENTS} or more. A constant ranking scores 0. A uniform map need not, as sizes vary.",
        (),
        "the redraw truth",
        "Best Spearman's rho",
        score,
        interval=interval,
        table=(("Method", "Spearman's rho", "95% interval"), *rows) if rows else (),
    )


def _over_time(said: _Metrics, true: _Metrics, seed: int) -> tuple[float, Interval] | None:
    """The bootstrap weighs the moments anew, and keeps their ranks."""
    from scipy.stats import rankdata

    moments, by_object = list(said), []
    draws = np.random.default_rng(seed).integers(len(moments), size=(_RESAMPLES, len(moments)))
    times = np.array([np.bincount(each, minlength=len(moments)) for each in (range(len(moments)), *draws)])
    for name in sorted({name for moment in moments for name in true[moment] if name.startswith(WEIGHT_ON)}):
        places = [place for place, moment in enumerate(moments) if name in true[moment]]
        ours, theirs = (rankdata([side[moments[place]][name] for place in places]) for side in (said, true))
        if len(places) >= _FEWEST_MOMENTS and np.ptp(theirs):
            shares = times[:, places] / times[:, places].sum(axis=1, keepdims=True).clip(1)
            x, y = (np.sqrt(shares) * (each - (shares @ each)[:, None]) for each in (ours, theirs))
            spread = np.linalg.norm(x, axis=1) * np.linalg.norm(y, axis=1)
            by_object.append((x * y).sum(axis=1) / np.where(spread > 1e-9, spread, np.inf))
    if not by_object:
        return None
    rho, *resampled = np.mean(by_object, axis=0).round(4).tolist()
    return rho, _middle(resampled)


def first_maps(board: Leaderboard, moment: AgentMoment, output: str) -> Iterator[Analysis]:
    """The pictures of up to three of the run's methods, at half size."""
    pictures = {"The screen": moment.view.mean(axis=2)}
    for row in (row for row in _methods(board) if row.id in _PICTURED):
        try:
            pictures[row.title] = saliency_map(row.id, moment, output, seed=board.protocol.seed).screen
        except NotApplicable:
            continue
    halved = {
        title: each[: len(each) // 2 * 2].reshape(-1, 2, 80, 2).mean((1, 3))
        for title, each in pictures.items()
    }
    plots = [
        AnalysisPlot.of("matrix", title, (each / (each.max() or 1)).round(2), range(len(each)))
        for title, each in halved.items()
    ]
    if len(plots) > 1:
        scores = [
            _metrics(board, row.id).get(0, {}).get("F") for row in _methods(board) if row.title in pictures
        ]
        text = f"The first moment, not a chosen one: {moment}. Each map is scaled to its largest weight."
        yield Analysis(
            "Maps of one moment",
            text,
            tuple(plots),
            "the redraw truth",
            "Best F",
            max((F for F in scores if F is not None), default=None),
        )


def redraw_against_ram(found: Survey, seed: int) -> Analysis:
    correlations = [r for each in found.moments if not np.isnan(r := _agreement(each.redraw, each.ram))]
    score, interval = _estimate(fmean, correlations, seed) if correlations else (None, None)
    return Analysis(
        "The redraw truth against the RAM truth",
        "The redraw truth removes an object, or moves it by a small step. The RAM truth gives each cell the "
        "values that it takes in play, and an object has the largest effect among its cells. This is their "
        f"correlation over a moment's objects, averaged over {len(correlations)} moments: {number(score)}.",
        (),
        "the RAM truth",
        "Pearson's r",
        score,
        interval=interval,
    )


def redraw_against_closed_loop(found: Survey, seed: int) -> Analysis:
    """Each episode is resampled with the moment that it starts from."""
    truth, moments = found.closed_loop, found.moments
    pairs = [(moments[place % len(moments)], each) for place, each in enumerate(truth.episodes)]

    def agreement(drawn: Sequence[tuple[MomentTruths, Any]]) -> float:
        effects = ClosedLoopTruth(tuple(episode for _, episode in drawn), truth.frames).changes
        losses = {name: -fmean(changes) for name, changes in effects.items()}
        return _agreement(_means([moment.redraw for moment, _ in drawn]), losses)

    score, interval = (None, None) if np.isnan(agreement(pairs)) else _estimate(agreement, pairs, seed)
    redraw, ram = _means([each.redraw for each in moments]), _means([each.ram for each in moments])
    labels = {name: label for each in moments for name, label in each.labels.items() if label}
    rows = [
        (
            f"{name} ({labels[name]})" if name in labels else name,
            *(number(redraw[name]), number(ram[name]), number(effect.mean, 2), span(effect.interval)),
            *(str(effect.episodes), f"{effect.leaks:.0f}"),
        )
        for name, effect in truth.by_object.items()
    ]
    headings = ("Object", "Redraw", "RAM", "Closed loop", "95% interval", "Episodes", "Leaks in each")
    return Analysis(
        "The redraw truth against the closed loop",
        f"The agent plays on for up to {truth.frames:,} frames with one object removed or stuck in all that "
        f"it sees. The closed-loop truth is the change in its return, which is usually {truth.usual:.1f}. A "
        "leak is a decision at which no edit was clean, so that it saw the real picture. The score is the "
        "correlation, over the objects, of the mean redraw truth with the return that is lost.",
        (),
        "the closed-loop truth",
        "Pearson's r",
        score,
        interval=interval,
        table=(headings, *rows) if rows else (),
    )


def _methods(board: Leaderboard) -> list[LeaderboardRow]:
    return [row for row in board.methods if row.id not in (ORACLE, CONSTANT) and _metrics(board, row.id)]


def _metrics(board: Leaderboard, method: str) -> _Metrics:
    scores = {each.origin.episode: each.score for each in board.records if each.method == method}
    return {moment: {"F": it.F, **it.beside} for moment, it in scores.items() if it and it.F is not None}


def _in_words(lead: Difference) -> tuple[str, ...]:
    return number(lead.difference), span(lead.interval), lead.verdict


def _agreement(first: ByName, second: ByName) -> float:
    """NaN where either is the same for all the objects that they share."""
    both = np.reshape([(first[name], second[name]) for name in first if name in second], (-1, 2)).T
    return correlation(*both) if both.size and np.ptp(both, axis=1).all() else np.nan


def _means(tables: Sequence[ByName]) -> dict[str, float]:
    names = dict.fromkeys(name for table in tables for name in table)
    return {name: fmean(table[name] for table in tables if name in table) for name in names}


def _estimate(
    statistic: Callable[[Any], float], moments: Sequence[Any], seed: int
) -> tuple[float, Interval | None]:
    """A statistic of the moments, and the middle 95% of a bootstrap over them."""
    draws = np.random.default_rng(seed).integers(len(moments), size=(_RESAMPLES, len(moments)))
    resampled = np.array([statistic([moments[place] for place in draw]) for draw in draws.tolist()])
    defined = len(moments) > 1 and not np.isnan(resampled).all()
    return round(statistic(moments), 4), _middle(resampled) if defined else None


def _middle(resampled: Any) -> Interval:
    low, high = np.nanpercentile(resampled, [2.5, 97.5]).round(4).tolist()
    return low, high
