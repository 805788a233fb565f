"""Says how an answer stands to the truth of its own claim, in that claim's terms."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from core.reporting.verdict import Tone, Verdict
from core.study.claims import usual_cuts
from core.study.coalitions import Coalitions
from core.study.forms import Circuit, EdgeCircuit, Goal
from core.study.results import Explanation
from core.study.study import MarkedAnswer
from oracle.claims.judge import shares
from oracle.claims.wiring import only_watched

_GOOD, _FAIR = 0.8, 0.5
"""Shares of the best mark."""
_IDLE = 0.2
_MOST_NAMED = 3

Weights = NDArray[np.float64]


def figure(value: float, most: int = 3) -> str:
    """A signed amount of the output, in few letters."""
    digits = ".0f" if 10 ** (most - 1) <= abs(value) < 1e5 else f".{most - (abs(value) < 1)}g"
    return f"{value:+{digits}}".replace("-", "−") if abs(value) > 1e-9 else "0"


def nodes_of(answer: Explanation, horizon: int) -> Weights:
    """The sizes of a circuit's nodes, (cuts, causes), as its judge reads them."""
    if isinstance(answer, Circuit):
        return abs(answer.nodes)
    if isinstance(answer, EdgeCircuit):
        return np.vstack([abs(answer.edges).max(axis=2), abs(answer.to_output)])
    return np.tile(abs(answer.values), (len(usual_cuts(horizon)), 1))


def nearest_smallest(table: Coalitions, goal: Goal, members: Sequence[int]) -> tuple[int, ...]:
    """Of the smallest sets that reach a goal, the one that has most in common with these members."""
    sets = table.minimal_sets(goal) or [()]
    return max((each for each in sets if len(each) == len(sets[0])), key=lambda it: len({*it} & {*members}))


def listing(names: Sequence[str]) -> str:
    shown = [*names] if len(names) <= _MOST_NAMED else [*names[:2], f"{len(names) - 2} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:]))) or "nothing"


class AnswerReading:
    """A marked answer with what is needed to speak of it. Places are among the causes that were asked."""

    def __init__(self, marked: MarkedAnswer, names: Sequence[str], scored: NDArray, horizon: int) -> None:
        self.marked, self.answer, self.score = marked, marked.finding.explanation, marked.finding.score
        self.claim, self.horizon = self.answer.claim, horizon
        self.names = [names[place] for place in marked.asked]
        self._scored = scored[[*marked.asked]]
        self.said = self._by_cause(self.answer)
        self.true = self._by_cause(marked.truth) if marked.truth else None
        self.goal: Goal = getattr(self.answer, "goal", "keep")

    def verdict(self) -> Verdict:
        """The method's own warnings come first, as they may be the whole reason."""
        value = self.score.value if self.score else None
        if self.true is None or value is None:
            return Verdict("No truth here, so no mark", (self.score and self.score.reason) or "")
        if self.answer.empty:
            return Verdict("Empty answer", " ".join(self.answer.warnings), "bad")
        reached = value / (self.marked.best or 1)
        tone: Tone = "good" if reached >= _GOOD else "fair" if reached >= _FAIR else "bad"
        speak: Callable[[Weights, float, bool], tuple[str, str, int | None]] = {
            "slope": self._of_amounts,
            "contribution": self._of_amounts,
            "minimal_set": self._of_set,
            "circuit": self._of_circuit,
            "variable": self._of_variable,
            "wiring": self._of_wiring,
        }.get(self.claim, self._of_shares)
        headline, why, place = speak(self.true, value, tone == "good")
        cause = None if place is None else self.marked.asked[place]
        return Verdict(headline, " ".join([*self.answer.warnings, why]), tone, cause)

    def truth_verdict(self, causes: int) -> Verdict:
        """`causes` is how many the whole task has."""
        true, table = self.true, self.marked.table
        assert true is not None
        first, count = int(abs(true).argmax()), np.count_nonzero(abs(true) > 1e-9)
        name, cause = self.names[first], self.marked.asked[first]
        if table is not None:
            among = f"{len(true)} of the {causes} causes" if len(true) < causes else f"all {causes} causes"
            runs = f"Exact, from all {len(table.values):,} subsets of {among}"
            runs += (
                "; the rest stay as they are, since a table doubles with each." if len(true) < causes else "."
            )
            if self.claim == "minimal_set":
                keep, flip = (len(nearest_smallest(table, goal, ())) for goal in ("keep", "flip"))
                return Verdict(f"Fewest: {keep} to keep, {flip} to flip", runs)
            change = figure(table.values[-1] - table.values[0])
            return Verdict(f"{name} brings {figure(true[first])} of {change}", runs, cause=cause)
        if self.claim == "circuit":
            how = "Each cell was patched alone, at each frame, from this run into one with other RAM."
            headline = f"Mostly through {name}" if count else "No cell carries it alone"
            best = f"The best circuit found keeps {self.marked.best:.0%}."
            return Verdict(headline, f"{how} {best}", cause=cause if count else None)
        if not count:
            how = "a step of 1" if self.claim == "slope" else "any value that was tried"
            return Verdict("Nothing to find", f"No scored cause has an effect at {how}.")
        lead = f"Mostly {name}" if shares(true)[first] > 0.5 else f"Led by {name}"
        moving = "1 cause moves" if count == 1 else f"{count} causes move"
        values = "play's values, at any of its moments" if only_watched(self.answer) else "any value, here"
        headline, why = {
            "necessity": (lead, f"Each was set to its values in play. Of {causes}, {moving} the output."),
            "relevance": (lead, f"Each was set to its values in play, at many moments: {moving} the output."),
            "slope": (
                f"A step of {name} gives {figure(true[first])}",
                f"Each was set one lower and one higher. Of {causes}, {moving} the output.",
            ),
            "variable": (f"Held in {name}", "Each step of it moves the output, which it follows in play."),
            "wiring": (
                f"{true.sum():,.0f} edges, most from {name}",
                f"The effects of {values}. They do not depend on the output; Graph draws them.",
            ),
        }[self.claim]
        return Verdict(headline, why, cause=cause)

    def _by_cause(self, result: Explanation) -> Weights:
        """A circuit credits a cause with all its nodes, and a graph with its outgoing edges."""
        if isinstance(result, Circuit | EdgeCircuit):
            return nodes_of(result, self.horizon).sum(axis=0)
        if result.form == "graph":
            return (abs(result.values) * ~np.eye(len(result.values), dtype=bool)).sum(axis=1)
        if self.claim == "minimal_set":
            return 1.0 * (result.values != 0)
        return result.values * (self._scored if self.claim in ("necessity", "slope", "relevance") else 1)

    def _of_shares(self, true: Weights, value: float, good: bool) -> tuple[str, str, int | None]:
        said, true, over = shares(self.said), shares(true), " over play" * (self.claim == "relevance")
        if good:
            return f"Finds what matters{over}", f"{value:.0%} of its weight is in the right place.", None
        at, idle = int((said - true).argmin()), said[true == 0].sum()
        why = f"It has {true[at]:.0%} of the true effect{over} but gets {said[at]:.0%}."
        if idle > _IDLE:
            why += f" {idle:.0%} goes to causes with no effect."
        return f"{'Misses' if said[at] < true[at] / 20 else 'Underrates'} {self.names[at]}", why, at

    def _of_amounts(self, true: Weights, value: float, good: bool) -> tuple[str, str, int | None]:
        at = int(abs(self.said - true).argmax())
        name, said, real = self.names[at], figure(self.said[at]), figure(true[at])
        if self.claim == "slope":
            right, wrong = "Has the slopes right", f"Wrong slope for {name}"
            why = f"It says that a step of {name} gives {said}; it gives {real}."
        else:
            right, wrong = "Shares out the change rightly", f"Wrong share for {name}"
            why = f"It gives {name} {said}, whose Shapley value is {real}."
            if (total := figure(self.said.sum())) != figure(true.sum()):
                why += f" Its shares sum to {total}, not {figure(true.sum())}."
        if good:
            return right, f"Its error is {1 - value:.0%} of the truth's size.", None
        return wrong, why, at

    def _of_set(self, true: Weights, value: float, good: bool) -> tuple[str, str, int | None]:
        assert self.marked.table is not None
        members = np.flatnonzero(self.said).tolist()
        smallest = nearest_smallest(self.marked.table, self.goal, members)
        lacks, spare = (
            [at for at in a if at not in b] for a, b in ((smallest, members), (members, smallest))
        )
        named, does = listing([self.names[at] for at in members]), f"{self.goal}s"
        enough = listing([self.names[at] for at in smallest])
        if not value:
            why = f"It names {named}. A smallest set that does is {enough}."
            return f"Its set does not {self.goal} the output", why, next(iter(lacks), None)
        if value == 1:
            return f"A smallest set that {does} it", f"It names {named}, and no fewer will do.", None
        why = f"It names {len(members)}, where {enough} would do."
        return f"{does.capitalize()} it, but with too many", why, next(iter(spare), None)

    def _of_circuit(self, true: Weights, value: float, good: bool) -> tuple[str, str, int | None]:
        truth = self.marked.truth
        assert isinstance(truth, Circuit)
        why = f"Run alone, its top 1 to 128 parts keep {value:.0%} of the difference on average. "
        why += f"The best circuit found keeps {self.marked.best:.0%}."
        lost = abs(truth.nodes) * (nodes_of(self.answer, self.horizon) == 0)
        if good or not lost.any():
            return "Its circuit carries it" if good else "Its strongest parts do not carry it", why, None
        cut, at = np.argwhere(lost == lost.max())[0]
        return f"Lacks {self.names[at]} at frame +{truth.cuts[cut]}", why, int(at)

    def _of_variable(self, true: Weights, value: float, good: bool) -> tuple[str, str, int | None]:
        cause, isolation = (
            self.score.beside.get(it, 0) if self.score else 0 for it in ("cause", "isolation")
        )
        fault = "Its subspace does not move it" if cause <= isolation else "Its subspace moves others too"
        why = f"Swapped in, it takes the output to the right place in {cause:.0%} of moments, "
        why += f"and leaves {isolation:.0%} of the others alone."
        return "Its subspace holds it" if good else fault, why, None

    def _of_wiring(self, true: Weights, value: float, good: bool) -> tuple[str, str, int | None]:
        assert self.marked.truth is not None
        others = ~np.eye(len(true), dtype=bool)
        said, real = abs(self.answer.values[others]), self.marked.truth.values[others] > 0
        count = min(int(np.count_nonzero(said)), int(real.sum()))
        hits = int(real[np.argsort(-said, kind="stable")[:count]].sum())
        fault = "Its edges are real, but too few" if hits >= _GOOD * count else "Ranks false edges high"
        why = f"Of its {count:,} strongest edges, {hits:,} are among the {real.sum():,} true ones."
        return "Finds the wiring" if good else fault, why, None
