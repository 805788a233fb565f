import json
import subprocess
import sys

from workbench import precompiling

UNUSED_KERNELS = """
import importlib, json, pathlib
from numba.core.dispatcher import Dispatcher
import core
from workbench.precompiling import JOBS

for job in JOBS.values():
    for step in job:
        step()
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


def test_a_job_is_done_again_only_if_it_failed_or_the_sources_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(precompiling, "cache_folder", lambda _: tmp_path)
    monkeypatch.setattr(precompiling, "JOBS", {"passes": (dict,), "fails": (divmod,)})

    def started():
        threads = precompiling.precompile()
        for thread in threads:
            thread.join()
        assert not precompiling.compiling_ahead
        return len(threads)

    assert [started(), started()] == [2, 1]
    monkeypatch.setattr(precompiling, "_sources_digest", lambda: b"edited")
    assert started() == 2
