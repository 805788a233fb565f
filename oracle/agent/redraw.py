"""The redraw truth: change one object through RAM, let the game draw the frame again, and ask the agent."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from core.agent.causes import output_at
from core.agent.moment import AgentMoment
from core.agent.objects import ScreenObject, object_called
from core.study.ledger import note_direct_use
from oracle.agent.edits import ObjectEdit, chosen_edits, find_edits


@dataclass(frozen=True, eq=False, repr=False)
class RedrawTruth:
    """How much each object matters to one decision.

    Attributes:
        moment: The decision.
        edits: Those that were made, each of one object: its `object`, `cell`, `value` and `change`.
        effects: The output with each edit, minus that with none, (edits,).
        logits: Or Q-values, with each edit, (edits, actions).
        probabilities: Their softmax.
        leaked: How many other edits changed the picture, and were left out for touching more than one object.
    """

    moment: AgentMoment
    edits: tuple[ObjectEdit, ...]
    effects: NDArray[np.float64]
    logits: NDArray[np.float64]
    probabilities: NDArray[np.float64]
    leaked: int
    name: str = field(default="redraw", init=False)

    def __repr__(self) -> str:
        effects = "; ".join(f"{name}: {effect:.3g}" for name, effect in self.by_object.items())
        return f"<RedrawTruth of {self.moment}. {effects or 'No object has an edit'}>"

    @property
    def by_object(self) -> dict[str, float]:
        """The mean size of the effects on each, the largest first. One that no edit touches is absent."""
        names = np.array([edit.object for edit in self.edits])
        means = {
            name: float(abs(self.effects[names == name]).mean()) for name in dict.fromkeys(names.tolist())
        }
        return dict(sorted(means.items(), key=lambda pair: -pair[1]))

    @property
    def labels(self) -> dict[str, str]:
        """For each of those objects, the name of a cell that changes it, such as "enemy_y"; or else ""."""
        found: dict[str, str] = {}
        for edit in self.edits:
            found[edit.object] = found.get(edit.object) or edit.label
        return found

    def find(self, object: ScreenObject | str) -> ScreenObject:
        """As the moment's `find`, or by the name of a cell that changes it: `truth.find("enemy").name`."""
        cells = [(edit.label, edit.object) for edit in self.edits if edit.label]
        return object_called(self.moment.objects, str(object), cells)


def redraw_truth(moment: AgentMoment, output: str = "action") -> RedrawTruth:
    """Which objects does this decision depend on? Each is edited through RAM, and the agent asked again.

        truth(object) = mean over its edits of |output with the edit - output with none|

    An object's edits are one removal and one move in each direction, as far as holding one cell can make
    them. One that has none of those, such as a score, is reshaped. The agent's memory stays as it was.

    Args:
        moment: From `wb.agent_moment`.
        output: "action" for the log-odds of the action that the agent prefers, or "value".

    Example:
        moment = wb.agent_moment(wb.load_agent("rally"), wb.Console("rally"))
        wb.redraw_truth(moment).by_object["ball"]
    """
    note_direct_use()
    read = output_at(moment, output).read
    clean, leaked = find_edits(moment)
    edits = tuple(chosen_edits(moment, clean))
    answers = moment.ask(np.array([moment.drawn.screens[0], *(edit.screens for edit in edits)]))
    y, logits = read(answers).numpy(), answers.logits[1:].double()
    return RedrawTruth(moment, edits, y[1:] - y[0], logits.numpy(), logits.softmax(1).numpy(), leaked)
