import numpy as np
import pytest

from core.support import array_cache
from core.support.array_cache import cached_arrays


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Gives the array for a number, and whether it had to be made."""
    monkeypatch.setattr(array_cache, "cache_path", lambda: tmp_path / "cache")

    def ask(number):
        made = []
        arrays = cached_arrays(number, lambda: made.append(1) or {"a": np.full(1000, number, np.uint8)})
        assert arrays["a"].tolist() == [number] * 1000
        return bool(made)

    return ask


def test_arrays_are_made_once_for_each_key(ask):
    assert [ask(1), ask(2), ask(1), ask(2)] == [True, True, False, False]


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda it: it[:600], lambda it: it.replace(b"\7" * 9, b"\7" * 8 + b"\6", 1)]
)
def test_a_damaged_file_is_made_again(ask, tmp_path, damage):
    ask(7)
    [file] = tmp_path.rglob("*.npz")
    file.write_bytes(damage(file.read_bytes()))
    assert [ask(7), ask(7)] == [True, False]


def test_with_no_folder_to_write_they_are_made_each_time(ask, tmp_path):
    (tmp_path / "cache").touch()
    assert [ask(1), ask(1)] == [True, True]


def test_the_folder_stays_within_its_limit(ask, tmp_path, monkeypatch):
    monkeypatch.setattr(array_cache, "MOST_BYTES", 3000)
    for number in range(5):
        ask(number)
    assert len(list(tmp_path.rglob("*.npz"))) == 2
