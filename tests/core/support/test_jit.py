import operator
import shutil
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest
from filelock import FileLock
from numba.core.registry import cpu_target
from numba.extending import type_callable

import core
from core.support import lowering
from core.support.jit import entry, inline, until_compiled
from core.support.kernel_cache import NOTICE, KernelStore, announce, compiling_ahead, source_digest

ROOT = Path(core.__file__).parents[1]
HARDWARE = "core/vcs/hardware"
VALUE = 0x12345678
ENTRY = """
from core.support.jit import entry
from core.{package}.callee import constant

@entry
def answer():
    return constant()
"""
CALLEE = """
from core.support.jit import inline

@inline
def constant():
    return {}
"""
FULL_DISK = """
from numba.core.caching import IndexDataCacheFile

def fail(*_):
    raise OSError("No space left on device")

IndexDataCacheFile._save_data = fail
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a kernel whose callee returns this value. Gives its answer, and whether it was compiled."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)  # Tests look for its code beside it.
    package = tmp_path / "core" / "trial"
    package.mkdir(parents=True)
    (tmp_path / "core" / "support").mkdir()
    (tmp_path / "core" / "__init__.py").touch()
    for name in ("jit", "kernel_cache", "lowering", "machine_code"):
        shutil.copy(ROOT / f"core/support/{name}.py", tmp_path / "core" / "support")
    (package / "kernel.py").write_text(ENTRY.format(package="trial"))

    def run(value, before=""):
        (package / "callee.py").write_text(CALLEE.format(value))
        script = before + "from core.trial.kernel import answer; print(answer())"
        done = subprocess.run(
            [sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True, text=True
        )
        return done.stdout.strip(), NOTICE.format("the console") in done.stderr

    return run


def test_editing_a_callee_compiles_the_entry_again(run):
    assert [run(1), run(1), run(2)] == [("1", True), ("1", False), ("2", True)]


def test_old_code_does_not_run_after_a_save_that_failed_half_way(run):
    assert [run(1), run(2, before=FULL_DISK), run(2)] == [("1", True), ("2", True), ("2", True)]


DAMAGE = {
    "emptied": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "garbled": lambda content: content[:200] + bytes(byte ^ 0x55 for byte in content[200:]),
    # It still unpickles, so only a checksum can tell in time.
    "one bit": lambda content: content[:-99] + bytes([content[-99] ^ 1]) + content[-98:],
}


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_rebuilt_and_then_used(run, tmp_path, ending):
    assert run(VALUE) == (str(VALUE), True)
    [file] = tmp_path.rglob(f"*.{ending}")
    for name in DAMAGE if ending == "nbc" else list(DAMAGE)[:-1]:
        sound = file.read_bytes()
        file.write_bytes(DAMAGE[name](sound))
        assert file.read_bytes() != sound, name
        assert run(VALUE) == (str(VALUE), True), name
    assert run(VALUE) == (str(VALUE), False)


def test_every_chip_counts_towards_the_digest_of_a_frame(tmp_path):
    folder = shutil.copytree(
        ROOT / HARDWARE, tmp_path / HARDWARE, ignore=shutil.ignore_patterns("__pycache__")
    )
    files = [file for file in folder.rglob("*.py") if file.stem not in ("__init__", "sites")]
    digests = {source_digest(folder / "frame.py", tmp_path)}
    for file in files:
        file.write_bytes(file.read_bytes() + b"# edited\n")
        digests.add(source_digest(folder / "frame.py", tmp_path))
    assert len(digests) == len(files) + 1 > 15


def test_a_process_compiles_what_it_has_reserved_and_keeps_others_out_until_it_lets_go(run):
    before = """
import contextlib, filelock, glob
from core.support.kernel_cache import reserved
from core.trial.kernel import answer

def is_free():
    [lock] = glob.glob("core/**/*.lock", recursive=True)
    with contextlib.suppress(filelock.Timeout), filelock.FileLock(lock, 0):
        return True

with reserved(answer):
    print(answer(), is_free(), end=" ")
print(is_free(), end=" ")
"""
    assert run(1, before) == ("1 None True 1", True)


def test_a_process_waits_for_the_one_that_is_compiling_and_loads_its_code(run, tmp_path):
    run(1)
    [lock] = [file.with_suffix(".lock") for file in tmp_path.rglob("*.nbi")]
    code = {file: file.read_bytes() for file in tmp_path.rglob("*.nb?")}
    for file in code:
        file.unlink()
    script = "from core.trial.kernel import answer; print(answer())"
    script = "from core.support import machine_code; del machine_code.lower; " + script  # It cannot compile.
    with FileLock(lock):
        waiting = subprocess.Popen(
            [sys.executable, "-B", "-c", script], cwd=tmp_path, stdout=PIPE, stderr=PIPE, text=True
        )
        assert waiting.stderr.readline().strip() == NOTICE.format("the console")
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(1)
        for file, content in code.items():
            file.write_bytes(content)
    assert waiting.communicate()[0].split() == ["1"]


def test_the_notice_names_what_is_being_compiled(caplog):
    def kernel():
        return 1

    kernel.__module__ = "core.vcs.twin.trial"
    announce.cache_clear()
    KernelStore(kernel).find_or_make("kernel", lambda: KernelStore(lambda: 1).find_or_make("callee", list))
    assert caplog.messages == [NOTICE.format("the twin's gradients")]


def test_a_noinline_helper_is_compiled_once_for_all_kernels_and_processes(run, tmp_path):
    package = tmp_path / "core" / "trial"
    (package / "shared.py").write_text(CALLEE.format(7).replace("inline", "noinline"))
    for name in ("one", "other"):
        (package / f"{name}.py").write_text(ENTRY.format(package="trial").replace("callee", "shared"))
    watched = "from core.support import machine_code as it; lower = it.lower\n"
    watched += "it.lower = lambda function, *rest: print(function.__name__) or lower(function, *rest)\n"
    script = watched + "from core.trial.{} import answer; exit(print(answer()));"
    said = [run(1, script.format(name)) for name in ("one", "other")]
    assert [printed.split() for printed, _ in said] == [["answer", "constant", "7"], ["answer", "7"]]


def test_a_stand_in_serves_only_while_another_process_is_to_compile_the_kernel():
    kernel, stand_in = entry(lambda: 1), lambda: 2
    call = until_compiled(kernel, stand_in)
    compiling_ahead.set()
    try:
        assert [call(), kernel(), call()] == [2, 1, 1]
    finally:
        compiling_ahead.clear()
    assert until_compiled(entry(lambda: 1), stand_in)() == 1


def test_a_helper_that_may_return_none_is_refused():
    @inline
    def positive(value):
        return value if value > 0 else None

    with pytest.raises(TypeError, match="positive must return a value always, or never"):
        entry(lambda value: positive(value) is None)(1)


def test_an_operator_may_be_extended_while_a_kernel_is_compiled(monkeypatch):
    """As when another thread imports the chip's lanes."""

    def type_and_extend(*arguments, infer=lowering.type_inference_stage):
        typed = infer(*arguments)
        type_callable(operator.xor)(lambda _context: lambda _left, _right: None)
        cpu_target.target_context.refresh()
        return typed

    assert entry(lambda one, other: one ^ other)(6, 3) == 5
    monkeypatch.setattr(lowering, "type_inference_stage", type_and_extend)
    assert entry(lambda one, other: one ^ other)(6, 5) == 3
