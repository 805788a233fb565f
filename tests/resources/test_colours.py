import numpy as np
from matplotlib import colormaps

from resources.colours import overlay_of, plasma


def test_the_scale_of_sizes_is_that_of_the_figures():
    assert np.array_equal(plasma(), colormaps["plasma"](np.linspace(0.12, 1, 256), bytes=True)[:, :3])


def test_a_lone_pixel_glows_two_rows_and_one_column_each_way_and_not_round_the_edge():
    picture, lit = np.zeros((9, 9)), np.zeros((9, 9), bool)
    picture[4, 4], picture[0, 8] = 1, -1
    lit[2:7, 3:6] = lit[:3, 7:] = True
    overlay = overlay_of(picture, "sign", 1)
    assert np.array_equal(overlay[..., 3] > 0, lit)
    assert overlay[4, 4, 3] > overlay[2, 3, 3]
    assert overlay[2, 8, :3].tolist() == overlay[0, 8, :3].tolist() != overlay[4, 4, :3].tolist()
