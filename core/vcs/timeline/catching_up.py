"""Drawing up to the beam, which the TIA otherwise does only when the program next touches it."""

import numpy as np

from core.support.jit import entry
from core.vcs.hardware.tia.beam import catch_up


@entry
def catch_up_with_beam(machine: np.ndarray) -> None:
    m = machine[0]
    if m.mid_step:
        catch_up(m, 3 * m.cpu.cycle)
