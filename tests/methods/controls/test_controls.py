import numpy as np

import workbench as wb
from tests.support.formulas import LINEAR, SQUARE, formula

POINT = [30, 20, 12, 5, 0, 200]


def test_uniform_and_magnitude():
    task = formula(LINEAR, POINT)
    assert wb.explain("uniform", task).values.tolist() == [1] * 6
    assert wb.explain("magnitude", task).values.tolist() == POINT


def test_random_depends_on_the_seed_and_not_on_the_task():
    first, same, other = (
        wb.explain("random", formula(output, POINT), seed=seed).values
        for output, seed in [(LINEAR, 0), (SQUARE, 0), (LINEAR, 1)]
    )
    assert np.array_equal(first, same)
    assert len({*first, *other}) == 12
