import json
import subprocess
import sys

from workbench import precompiling

UNUSED_KERNELS = """
import importlib, json, pathlib
from numba.core.dispatcher import Dispatcher
import core
from core.vcs.twin.kernel import trace_frames
from workbench.precompiling import STEPS, _take_steps

trace_frames.is_compiled = lambda _: False  # As on a first start, when a slower kernel stands in for a while.
_take_steps(STEPS)
root, unused = pathlib.Path(core.__file__).parents[1], []
for file in (root / "core").rglob("*.py"):
    if "\\n@entry" in file.read_text(encoding="utf-8"):
        module = importlib.import_module(".".join(file.relative_to(root).with_suffix("").parts))
        kernels = [it for it in vars(module).values() if isinstance(it, Dispatcher)]
        unused += [it.__name__ for it in kernels if not it.signatures]
print(json.dumps(unused))
"""
ONLY_FOR_GYMNASIUM = {"_generate_afresh", "_look_up_colours", "_look_up_greys"}


def test_every_kernel_that_the_window_uses_is_compiled_ahead():
    printed = subprocess.check_output([sys.executable, "-c", UNUSED_KERNELS], text=True)
    assert set(json.loads(printed)) == ONLY_FOR_GYMNASIUM


def test_the_work_is_done_again_only_if_it_failed_or_the_sources_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(precompiling, "cache_folder", lambda _: tmp_path)

    def started(step):
        monkeypatch.setattr(precompiling, "STEPS", [step])
        if thread := precompiling.precompile():
            thread.join()
        assert not precompiling.compiling_ahead.is_set()
        return thread is not None

    fails, passes = divmod, dict  # In any process.
    assert [started(fails), started(passes), started(passes)] == [True, True, False]
    monkeypatch.setattr(precompiling, "_sources_digest", lambda: b"edited")
    assert started(passes)
