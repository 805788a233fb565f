import numpy as np
import pytest
from ale_py import ALEInterface, roms

from resources.palettes import luminance, palette


@pytest.mark.parametrize(("game", "tv_format"), [("seaquest", "NTSC"), ("air_raid", "PAL")])
def test_colours_agree_with_ale(game, tv_format):
    ale = ALEInterface()
    ale.loadROM(roms.get_rom_path(game))
    for _ in range(100):
        ale.act(1)
        screen = ale.getScreen()
        assert np.array_equal(palette(tv_format)[screen], ale.getScreenRGB())
        even = screen % 2 == 0
        assert np.array_equal(luminance(tv_format)[screen][even], ale.getScreenGrayscale()[even])


def test_an_odd_index_is_the_grey_of_the_one_below():
    assert palette("NTSC")[0x40:0x42].tolist() == [[0x94, 0, 0], [44, 44, 44]]
    assert luminance("NTSC")[0x40:0x42].tolist() == [44, 44]
    assert (palette("PAL").dtype, luminance("PAL").dtype) == (np.uint8, np.float32)
