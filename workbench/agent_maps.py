"""A method's map of an agent's decision: on the screen, and summed by object."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.agent.levels import PixelSystem, agent_task
from core.agent.moment import AgentMoment
from core.study.method import Method
from core.study.results import Explanation
from core.support.errors import WorkbenchError
from workbench.registry import find_method

PIXEL_METHODS = (
    *("perturbation", "sarfa", "object_saliency", "grad_cam"),
    *("saliency", "smoothgrad", "guided_backprop", "grad_x_input", "integrated_gradients", "deeplift"),
    *("expected_gradients", "occlusion", "rise", "lime", "kernel_shap"),
)
"""Those that suit thousands of causes, the field's own first."""
PIXEL_BUDGET = 1000
"""In forward passes."""


@dataclass(frozen=True, eq=False)
class SaliencyMap:
    """What a method says of one decision. Signs are dropped, as in every score.

    Attributes:
        screen: The weights laid on the game's screen, (height, 160).
        by_object: Their sum on each object that the network sees, by name, the largest first.
        explanation: The method's own result, with a signed weight for each pixel of the network's input.
    """

    screen: NDArray[np.float64] = field(repr=False)
    by_object: dict[str, float]
    explanation: Explanation = field(repr=False)


def saliency_map(
    method: str | Method, moment: AgentMoment, output: str = "action", **options: Any
) -> SaliencyMap:
    """Run a method on the pixels that an agent sees, to set beside `wb.redraw_truth(moment).by_object`.

    Args:
        method: An id such as "perturbation", "sarfa", "object_saliency", "grad_cam" or "saliency".
        moment: From `wb.agent_moment`.
        output: "action" for the log-odds of the action that the agent prefers, or "value".
        **options: As for `wb.explain`. The `budget` is in forward passes, and 1,000 by default.

    Example:
        moment = wb.agent_moment(wb.load_agent("rally"), wb.Console("rally"))
        found = wb.saliency_map("perturbation", moment)
        found.screen.shape, found.by_object["ball"]
    """
    task = agent_task(moment, "pixels", output)
    check_suits_pixels(found := find_method(method))
    options.setdefault("budget", PIXEL_BUDGET)
    explanation = found.explain(task, **options)
    if explanation.values.shape != (len(task.causes),):
        raise WorkbenchError(f"The method {explanation.method} gives no map, with a weight for each pixel.")
    system, weights = PixelSystem(moment), abs(explanation.values)
    sums = {
        each.name: float(weights[own].sum())
        for place, each in enumerate(moment.objects)
        if (own := system.owners == place).any()
    }
    by_object = dict(sorted(sums.items(), key=lambda pair: -pair[1]))
    return SaliencyMap(system.on_screen(weights), by_object, explanation)


def check_suits_pixels(method: Method) -> None:
    """The other built-in methods make tables of causes by causes, or fit models with a term for each."""
    built_in = method.function.__module__.startswith("methods.")
    if built_in and method.id not in PIXEL_METHODS and method.tradition != "control":
        raise WorkbenchError(
            f"The method {method.id} does not suit thousands of pixels; try it on units or ram."
        )
