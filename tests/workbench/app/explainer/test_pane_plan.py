import pytest

from widgets.explainer.pane_plan import least_size, plan_pane


@pytest.mark.parametrize("brief", [False, True])
@pytest.mark.parametrize("rows", [1, 30, 100, 160, 210, 250, 300])
def test_the_least_size_has_a_plan_for_a_picture_of_any_height(rows, brief):
    for line in range(10, 40):
        width, height = least_size(line, brief)
        assert all(plan_pane(width + more, height, line, 320 / rows, brief) for more in range(0, 400, 7))
