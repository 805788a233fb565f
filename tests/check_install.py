"""Installs the last commit as a stranger would, and uses it: `make check-install`.

It needs Linux, git, Xvfb, xdotool and ImageMagick. Run as root, it uses the read-only install as `nobody`,
who must be able to run this Python.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import venv
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMPILING = "Compiling the "
NOBODY = 65534


class Stranger:
    """A user with an empty home, and the installed command."""

    def __init__(self, folder, name, display, *, unprivileged=False):
        self.home, self.command = folder / name, folder / "environment/bin/vcs-workbench"
        self.home.mkdir(exist_ok=True)
        self.variables = {
            "PATH": os.defpath,
            "HOME": str(self.home),
            "DISPLAY": display,
            "PYTHONPYCACHEPREFIX": str(self.home / "bytecode"),  # pip was told to compile none.
        }
        self.options = {"cwd": self.home, "env": self.variables, "text": True}
        if unprivileged and os.geteuid() == 0:
            os.chown(self.home, NOBODY, NOBODY)
            self.options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def run(self, line):
        """Whether the command had to compile."""
        print(f"{self.home.name}$ vcs-workbench {line}", flush=True)
        done = subprocess.run([self.command, *line.split()], capture_output=True, **self.options)
        assert done.returncode == 0, done.stderr
        return COMPILING in done.stderr

    def record_and_score(self, name):
        """Whether each had to compile. Grad × Input brings in torch and Captum."""
        compiled = [
            self.run(f"record pong --frames 200 --out {name}.h5"),
            self.run(f"score {name}.h5 --methods occlusion,grad_x_input --jobs 1 --out {name}"),
        ]
        rows = json.loads((self.home / name / "leaderboard.json").read_bytes())["methods"]
        assert {row["id"] for row in rows if row["F"]} == {
            "oracle",
            "oracle_graph",
            "occlusion",
            "grad_x_input",
        }
        return compiled

    def photograph_window(self, picture):
        print(f"{self.home.name}$ vcs-workbench pong", flush=True)
        with running([self.command, "pong"], stderr=subprocess.PIPE, **self.options) as window:
            in_play = ["xdotool", "search", "--sync", "--name", "^Pong", "sleep", "10"]
            subprocess.run(in_play, env=self.variables, check=True, timeout=600)
            subprocess.run(["import", "-window", "root", picture], env=self.variables, check=True)
            assert window.poll() is None
            window.terminate()
            assert "Traceback" not in (said := window.stderr.read()), said


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def call(*command):
    print(*command, flush=True)
    subprocess.run(command, check=True)


def check(folder, display):
    environment, url = folder / "environment", f"git+{ROOT.as_uri()}"
    if not environment.exists():
        venv.create(environment, with_pip=True)
    pip = [environment / "bin/python", "-m", "pip", "--quiet"]
    install = [*pip, "install", "--no-compile"]
    # The locked torch comes first, since that is how one chooses a build of it.
    call(
        *install, re.search(r"^torch==\S+", (ROOT / "requirements.lock").read_text("utf-8"), re.MULTILINE)[0]
    )
    call(*pip, "wheel", "--no-deps", "--wheel-dir", folder, url)
    call(*pip, "uninstall", "--yes", "vcs-workbench")
    call(*install, *folder.glob("*.whl"))

    reader = Stranger(folder, "reader", display, unprivileged=True)
    cache = reader.home / ".cache/numba"
    call("chmod", "-R", "a+rX,a-w", environment)
    try:
        assert reader.record_and_score("first") == [True, True]
        assert any(cache.rglob("*.nbc"))
        assert not any(environment.rglob("*.nbc"))
        assert reader.record_and_score("second") == [False, False]
        assert any(environment.rglob("resources/pages/docs/tutorial.md"))
        reader.photograph_window(folder / "wheel.png")
    finally:
        call("chmod", "-R", "u+w", environment)

    call(*pip, "uninstall", "--yes", "vcs-workbench")
    call(*install, url)
    owner = Stranger(folder, "owner", display)
    owner.variables["NUMBA_CACHE_DIR"] = str(cache)  # To save compiling the same kernels again.
    owner.record_and_score("first")
    owner.photograph_window(folder / "git.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, help="An empty folder to work in; by default a new one."
    )
    folder = (parser.parse_args().folder or Path(tempfile.mkdtemp(prefix="vcs-workbench-"))).resolve()
    folder.chmod(0o755)
    screen = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"]
    with running(screen, stdout=subprocess.PIPE, text=True) as server:
        check(folder, f":{server.stdout.readline().strip()}")
    print(f"Both installs work. Look at wheel.png and git.png in {folder}, and then delete it.")


if __name__ == "__main__":
    main()
