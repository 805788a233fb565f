import numpy as np
import pytest
from scipy import ndimage

from core.vcs.console.objects import box_of, find_sprites


@pytest.mark.parametrize("reach", [1, 3])
@pytest.mark.parametrize("share", [0, 0.02, 0.1, 0.5, 0.6, 1])
def test_sprites_and_their_boxes_are_those_that_scipy_finds(share, reach):
    mask, square = np.random.default_rng(0).random((40, 50)) < share, np.ones((reach, reach), bool)
    expected, sprites = ndimage.label(ndimage.binary_dilation(mask, square))[0], find_sprites(mask, square)
    assert np.array_equal(sprites, expected)
    for number, (rows, columns) in enumerate(ndimage.find_objects(expected), 1):
        x, y, width, height = box_of(sprites == number)
        assert (slice(y, y + height), slice(x, x + width)) == (rows, columns)
