"""The RAM truth: set one cell, let the game draw the frame again, and ask the agent."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.agent.levels import agent_task
from core.agent.moment import AgentMoment
from core.study.truth import Effects
from core.support.progress import Progress, quiet
from oracle.agent.edits import find_edits
from oracle.experiments import Experiments


@dataclass(frozen=True, eq=False, repr=False)
class RamTruth:
    """How much each cell matters to one decision.

    Attributes:
        moment: The decision.
        effects: Of each cell at each value, with a `plot`, a `top` and a `to_frame`.
    """

    moment: AgentMoment
    effects: Effects
    name: str = field(default="RAM", init=False)

    def __repr__(self) -> str:
        return f"<RamTruth: {self.effects!r}>"

    @property
    def by_cell(self) -> NDArray[np.float64]:
        """The mean size of each one's effects, (128,)."""
        return self.effects.importance()

    @cached_property
    def by_object(self) -> dict[str, float]:
        """For each object, the largest of those among the cells that can change it alone."""
        found, by_cell = dict[str, float](), self.by_cell
        for edit in find_edits(self.moment)[0]:
            found[edit.object] = max(found.get(edit.object, 0), float(by_cell[edit.cell]))
        return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def ram_truth(moment: AgentMoment, output: str = "action", *, progress: Progress = quiet) -> RamTruth:
    """Which cells does this decision depend on? Each is poked with the values that it takes in play.

        truth(cell) = mean over those values of |output with the poke - output with none|

    Unlike the redraw truth, it keeps a poke that changes several objects, and tries none that play never
    shows. An agent's first call takes some seconds to record its play: `wb.ram_truth(moment).effects.top(3)`.

    Args:
        moment: From `wb.agent_moment`.
        output: "action" for the log-odds of the action that the agent prefers, or "value".
        progress: Called with the share done.
    """
    return RamTruth(moment, Experiments(agent_task(moment, "ram", output)).effects("seen", progress=progress))
