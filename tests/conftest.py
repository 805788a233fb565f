"""Tests need no display, leave the user's settings and caches alone, and can run side by side."""

import os
import signal
from unittest.mock import patch

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["VCS_WORKBENCH_NETLIST_URL"] = "nowhere://tests"  # No test may download the real netlist.
os.environ["VCS_WORKBENCH_AGENTS_URL"] = "nowhere://tests"
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # Every core has a worker, and idle threads spin.

USER_FOLDERS = ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "MPLCONFIGDIR"]


@pytest.fixture(scope="session", autouse=True)
def private_user_folders(tmp_path_factory):
    """Set in the environment, so that commands run by a test inherit them. macOS goes by HOME alone."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in ["HOME", *USER_FOLDERS]:
            patch.setenv(variable, str(tmp_path_factory.mktemp(variable.lower())))
        yield


@pytest.fixture(scope="session", autouse=True)
def ordinary_ctrl_c():
    """A shell starts a background job with Ctrl+C ignored, and the suite would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module", autouse=True)
def no_leftover_plugins():
    """Outputs, policies and plug-ins that one file's tests register would show in another's commands."""
    from core.vcs.study.own import OWN_CODE
    from workbench.plugins import loading

    with patch.dict(OWN_CODE), patch.dict(loading._LOADED):
        yield
