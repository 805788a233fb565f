"""Where the workbench keeps a user's caches and settings. Neither folder need exist yet."""

from pathlib import Path

from platformdirs import user_cache_path, user_config_path

_NAME = "vcs-workbench"


def cache_path() -> Path:
    return user_cache_path(_NAME, appauthor=False)  # With an author, Windows nests the name twice.


def settings_path() -> Path:
    return user_config_path(_NAME, appauthor=False)
