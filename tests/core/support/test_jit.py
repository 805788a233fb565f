import shutil
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import pytest
from filelock import FileLock

import core
from core.support.kernel_cache import NOTICE, _announce, keep_on_disk, source_digest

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
def run(tmp_path):
    """Runs a kernel whose callee returns this value. Gives its answer, and whether it was compiled."""
    package = tmp_path / "core" / "trial"
    package.mkdir(parents=True)
    (tmp_path / "core" / "support").mkdir()
    (tmp_path / "core" / "__init__.py").touch()
    for file in ("core/support/jit.py", "core/support/kernel_cache.py"):
        shutil.copy(ROOT / file, tmp_path / file)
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
    # It still loads, so only a checksum can tell.
    "one constant": lambda content: content.replace(VALUE.to_bytes(4, "little"), bytes(4)),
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


def test_a_process_waits_for_the_one_that_is_compiling_and_loads_its_code(run, tmp_path):
    run(1)
    [lock] = [file.with_suffix(".lock") for file in tmp_path.rglob("*.nbi")]
    code = {file: file.read_bytes() for file in tmp_path.rglob("*.nb?")}
    for file in code:
        file.unlink()
    script = "from core.trial.kernel import answer; print(answer(), len(answer.stats.cache_hits))"
    with FileLock(lock):
        waiting = subprocess.Popen(
            [sys.executable, "-B", "-c", script], cwd=tmp_path, stdout=PIPE, stderr=PIPE, text=True
        )
        assert waiting.stderr.readline().strip() == NOTICE.format("the console")
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(1)
        for file, content in code.items():
            file.write_bytes(content)
    assert waiting.communicate()[0].split() == ["1", "1"]


def test_the_notice_names_what_is_being_compiled(caplog):
    def kernel():
        return 1

    kernel.__module__ = "core.vcs.twin.trial"
    _announce.cache_clear()
    dispatcher = SimpleNamespace(py_func=kernel, compile=str)
    keep_on_disk(dispatcher)
    dispatcher.compile(())
    assert caplog.messages == [NOTICE.format("the twin's gradients")]
