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


@pytest.fixture(scope="session", autouse=True)
def compile_each_kernel_once(tmp_path_factory):
    """A worker that needs a kernel which another is compiling waits, and then finds it in the cache."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        yield
        return
    from filelock import FileLock
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.dispatcher import Dispatcher

    shared, compile_alone = tmp_path_factory.getbasetemp().parent, Dispatcher.compile

    def compile_in_turn(kernel, signature):
        lock = shared / f"{kernel.py_func.__module__}.{kernel.py_func.__name__}.lock"
        with global_compiler_lock, FileLock(lock, is_singleton=True):
            return compile_alone(kernel, signature)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Dispatcher, "compile", compile_in_turn)
        yield
