"""A method's map of a circuit, scored as on a game."""

from dataclasses import replace

import numpy as np

from core.chip.netlist import Node
from core.chip.simulator import Simulator
from core.chip.system import chip_task
from core.chip.work import ChipMap
from core.study.protocol import load_protocol
from core.study.study import Study
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from oracle.oracle import Oracle
from workbench.evaluation import Evaluator


def map_chip(
    method: str,
    circuit: Simulator,
    output: Node,
    horizon: int,
    *,
    moment: str = "",
    progress: Progress = quiet,
) -> ChipMap:
    """Ask a method which nodes decide a later output, and score its map under the standard protocol.

    The method's extras, which can be tens of megabytes, are not kept; `explain` on a `chip_task` gives them.

    Args:
        method: An id such as "occlusion".
        circuit: A `Simulator`, a `Chip` or a `ConsoleChip`, which is left as it is.
        output: A node, or a register or bus such as "x" or "ab".
        horizon: The half-cycles until it is read.
        moment: Where the circuit stands, in words, to keep with the result.
        progress: Called with the share done.

    Example:
        wb.map_chip("lesions", wb.Simulator(wb.demo_netlist("counter")), "q", 4).finding.score
    """
    study = Study(task := chip_task(circuit, output, horizon))
    evaluator = Evaluator(load_protocol(), Oracle(task))
    finding = evaluator.evaluate(study, method, progress)
    if finding.explanation.form != "map":
        raise WorkbenchError(f"The method {method} gives a graph, not a map.")
    return ChipMap(
        output if isinstance(output, str) else f"node {output}",
        task.system.horizon,
        moment,
        tuple(circuit.lesions.items()),
        np.array([cause.index for cause in task.causes], np.int64),
        replace(finding, explanation=replace(finding.explanation, task=None, extras={})),
        evaluator.truth(study, None).values,
    )
