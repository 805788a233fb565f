"""Puts the manual into the wheel, for the window's Help. All else is in pyproject.toml."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithManual(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            pages = Path(self.build_lib, "resources", "pages")
            shutil.rmtree(pages, ignore_errors=True)
            shutil.copytree(
                "docs", pages / "docs", ignore=shutil.ignore_patterns("*.py", "__pycache__", ".*")
            )
            for name in ("README.md", "LICENSE", "CITATION.cff"):
                shutil.copy(name, pages)


setup(cmdclass={"build_py": BuildWithManual})
