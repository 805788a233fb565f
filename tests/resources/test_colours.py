import numpy as np
from matplotlib import colormaps

from resources.colours import plasma


def test_the_scale_of_sizes_is_that_of_the_figures():
    assert np.array_equal(plasma(), colormaps["plasma"](np.linspace(0.12, 1, 256), bytes=True)[:, :3])
