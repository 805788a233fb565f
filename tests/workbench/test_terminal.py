from types import SimpleNamespace

import pytest

from tests.support.stderr import complaints
from workbench.cli import terminal


@pytest.mark.parametrize(
    ("course", "lines"),
    [
        (  # A slow start, and then 20% a minute.
            {10: 0, 120: 0.01, 130: 0.02, 151: 0.05, 240: 0.41, 420: 1},
            ["1% done.", "5% done.", "41% done, about 3 min left."],
        ),
        (  # 1% a minute.
            {60: 0.01, 120: 0.02, 360: 0.06, 3600: 0.6},
            ["1% done.", "2% done.", "6% done, about 1 h 34 min left.", "60% done, about 40 min left."],
        ),
        ({60: 0.5, 600: 0.5}, ["50% done.", "50% done."]),
    ],
)
def test_a_log_gets_the_time_left_only_once_the_pace_is_known(course, lines, monkeypatch, capsys):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(terminal, "time", clock)
    monkeypatch.setattr("rich.console.Console", lambda **_: SimpleNamespace(is_terminal=False))
    with terminal.progress_bar("Scoring") as progress:
        for clock.now, done in course.items():
            progress(done)
    logged = capsys.readouterr().err
    assert logged.splitlines() == [f"Scoring: {line}" for line in lines]
    assert complaints(f"{logged}lime: 5% done, and then it failed.") == ["lime: 5% done, and then it failed."]
