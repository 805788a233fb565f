import shutil
import subprocess
import sys
import zipfile

import workbench as wb
from workbench.import_guard import HOME, PACKAGES


def test_the_wheel_holds_every_file_of_every_package_and_nothing_else(tmp_path):
    source, packages = tmp_path / "source", [*PACKAGES, "workbench"]
    for name in packages:
        shutil.copytree(HOME / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    expected = {file.relative_to(source).as_posix() for file in source.rglob("*") if file.is_file()}
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE", "CITATION.cff"):
        shutil.copy(HOME / name, source)
    shutil.copytree(HOME / "docs", source / "docs", ignore=shutil.ignore_patterns("__pycache__", ".*"))
    pages = [file for file in (source / "docs").rglob("*.*") if file.suffix != ".py"]
    pages += [source / name for name in ("README.md", "LICENSE", "CITATION.cff")]
    expected |= {f"resources/pages/{file.relative_to(source).as_posix()}" for file in pages}
    for stray in ("tests/test_a.py", "results/a.py", "core/__pycache__/a.nbc", "resources/__pycache__/a.pyc"):
        (source / stray).parent.mkdir()
        (source / stray).touch()

    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(tmp_path / f"vcs_workbench-{wb.__version__}-py3-none-any.whl") as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall(tmp_path / "installed")
    look = "from resources import manual; print(manual.locate(manual.search('clamp')[0].link.split('#')[0]))"
    found = subprocess.check_output([sys.executable, "-c", look], cwd=tmp_path / "installed", text=True)
    assert found.startswith(str(tmp_path / "installed/resources/pages/docs"))
    assert {
        "resources/cartridges/rally.bin",
        "workbench/batch/export/report/templates/report.html",
    } < expected
