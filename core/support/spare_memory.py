"""Large caches and scratch space, which are of little use once the user has gone on to another game."""

from collections.abc import Callable

_releases: list[Callable[[], None]] = []


def register_release(release: Callable[[], None]) -> None:
    """Have `release_spare_memory` make this call, which must be safe while other threads are at work."""
    _releases.append(release)


def release_spare_memory() -> None:
    for release in _releases:
        release()
