"""Tests need no display, and leave the user's settings and caches alone."""

import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

USER_FOLDERS = ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "MPLCONFIGDIR"]


@pytest.fixture(scope="session", autouse=True)
def private_user_folders(tmp_path_factory):
    """Set in the environment, so that commands run by a test inherit them. macOS goes by HOME alone."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in ["HOME", *USER_FOLDERS]:
            patch.setenv(variable, str(tmp_path_factory.mktemp(variable.lower())))
        yield
