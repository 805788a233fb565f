import multiprocessing
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

import workbench as wb
from core.study.method import REGISTRY
from tests.support.formulas import LINEAR, formula
from workbench.cli import main
from workbench.plugins import loading as plugins

ROOT = Path(__file__).parents[2]
EXAMPLE = re.search(
    r"```python\n(.*?)```", (ROOT / "docs/how-to/writing-a-method.md").read_text("utf-8"), re.S
)[1]
SLOPES = [1, 2, -1, 0, 0, 0]


@pytest.fixture(autouse=True)
def forget_plugins(monkeypatch):
    before = {method.id: method for method in wb.list_methods(vision=True)}
    monkeypatch.setattr(plugins, "_LOADED", {})
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    REGISTRY.clear()
    REGISTRY.update(before)


@pytest.fixture
def write(tmp_path):
    def write(source, name="my.py", encoding="utf-8"):
        (tmp_path / name).write_bytes(source.encode(encoding))
        return tmp_path / name

    return write


def returning(expression, id="mine"):
    return f"""import numpy as np, workbench as wb
@wb.method({id!r}, access=wb.Access.NONE)
def mine(subject):
    return {expression}
"""


def python(script, folder, *paths):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, *paths)))}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    ("name", "line_end", "encoding"),
    [
        ("my.py", "\n", "utf-8"),
        ("methods.py", "\r\n", "utf-8-sig"),
        ("numpy.py", "\n", "utf-8"),
        ("mé 1.txt", "\r", "utf-8"),
    ],
)
def test_the_manuals_example_works_however_it_is_saved(write, name, line_end, encoding):
    (nudge,) = wb.load_plugin(write(EXAMPLE.replace("\n", line_end), name, encoding))
    assert nudge in wb.list_methods()
    explanation = wb.explain("nudge", formula(LINEAR), step=4)
    assert (explanation.values.tolist(), explanation.parameters) == (SLOPES, {"step": 4})


def test_commands_take_plugins(write, tmp_path, capsys):
    mine, broken = write(EXAMPLE), write(returning("1 / 0"), "broken.py")
    assert main(["methods", "nudge", "--plugin", str(mine)]) == 0
    assert "a whole number from 1 to 17" in capsys.readouterr().out
    options = ["--methods", "mine,nudge", "--plugin", str(mine), "--plugin", str(broken)]
    brief = write('horizon = 1\nstates = 1\noutputs = ["ram"]', "brief.toml")
    assert main(["score", "--games", "pong", "--protocol", str(brief), *options, "--out", str(tmp_path)]) == 1
    printed = capsys.readouterr()
    assert "nudge" in printed.out
    assert "ZeroDivisionError in line 4 of broken.py" in printed.err


def test_loading_again_replaces_the_files_methods_unless_it_fails(write):
    wb.load_plugin(write(returning("np.ones(6)", "first")))
    wb.load_plugin(write(returning("np.arange(6)", "second")))
    with pytest.raises(wb.WorkbenchError):
        wb.load_plugin(write(returning("np.ones(6)", "third") + "raise ValueError"))
    assert [method.id for method in wb.list_methods() if method.tradition == "custom"] == ["second"]
    assert wb.explain("second", formula(LINEAR)).values.tolist() == [0, 1, 2, 3, 4, 5]


def test_a_plugin_imports_its_siblings(write):
    write("WEIGHTS = [3] * 6", "plugin_sibling.py")
    wb.load_plugin(write("from plugin_sibling import WEIGHTS\n" + returning("WEIGHTS")))
    assert wb.explain("mine", formula(LINEAR)).values.tolist() == [3] * 6


def test_a_plugins_digest_covers_what_it_imports_and_nothing_else(write, tmp_path):
    (tmp_path / "kit" / "deep").mkdir(parents=True)
    write("from .deep import near", "kit/__init__.py")
    write("from .. import far", "kit/deep/near.py")
    write("import importlib\ndef weight(): return importlib.import_module('kit_end').WEIGHT", "kit/far.py")
    write("raise SystemExit('An installed module comes first.')", "colorsys.py")
    plugin = write("import colorsys, kit\n" + returning("[kit.far.weight()] * 6"))

    def after_writing(source, name):
        write(source, name)
        [mine] = wb.load_plugin(plugin)
        return wb.explain(mine, formula(LINEAR)).values[0], plugins.code_digest(mine)

    first, second = (after_writing(f"WEIGHT = {weight}", "kit_end.py") for weight in (1, 2))
    assert (first[0], second[0], first[1] == second[1]) == (1, 2, False)
    assert after_writing("", "unrelated.py") == second
    assert {plugins.code_digest(each) for each in wb.list_methods() if each.id != "mine"} == {""}


def test_a_method_in_an_imported_module_has_a_digest_too(write, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    write(returning("0"), "own_module.py")
    __import__("own_module")
    before = plugins.code_digest(REGISTRY["mine"])
    write(returning("1"), "own_module.py")
    assert plugins.code_digest(REGISTRY["mine"]) != before


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = (", r"SyntaxError: .* line 1"),
        ("\nimport no_such_library", "ModuleNotFoundError in line 2 of my.py"),
        ("raise SystemExit", "SystemExit in line 1"),
        ("x = 1", "has no function marked with @wb.method"),
        (returning("0", "occlusion"), "id 'occlusion' is already taken"),
        (returning("0", "oracle"), "id 'oracle' is already taken"),
        (returning("0", "oracle_graph"), "id 'oracle_graph' is already taken"),
        (returning("0", "a,b"), "made of letters, digits"),
        (returning("0").replace("wb.Access.NONE", "'all'"), "access of mine must be"),
        (returning("0").replace(", access=wb.Access.NONE", ""), "mine must declare its access"),
        (returning("0").replace("subject", "subject, n: int = 0.5"), "n must be a whole number, not 0.5"),
        (returning("0").replace("subject", "subject, seed=0"), "cannot have a parameter seed"),
    ],
)
def test_a_bad_file_is_refused_in_one_sentence(write, source, message):
    before = wb.list_methods()
    with pytest.raises(wb.WorkbenchError, match=f"^The plug-in 'my.py' .*{message}.*$"):
        wb.load_plugin(write(source))
    assert wb.list_methods() == before


def test_a_missing_file_is_named(tmp_path, capsys):
    assert main(["methods", "--plugin", str(tmp_path / "gone.py")]) == 2
    assert "gone.py' cannot be read" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("1 / 0", "raised ZeroDivisionError in line 4 of my.py: division by zero"),
        ("np.ones(128)", r"returned the shape \(128,\), not \(6,\)"),
        ("wb.Graph(np.ones(6))", r"stopped: a graph's weights must be square, not of shape \(6,\)"),
        ("wb.Graph(np.ones((5, 5)))", r"returned the shape \(5, 5\), not \(6, 6\)"),
        ("np.full(6, np.nan)", "returned NaN"),
        ("None", "must return an Attribution, a Graph or an array"),
        ("{'a': 1}", "must return an Attribution, a Graph or an array"),
        ("wb.Attribution(np.ones(6), extras={'a': 1})", "must map names to Extra"),
        ("subject.rerun([subject.values])", "stopped: it did not declare the access 'intervene'"),
    ],
)
def test_a_bad_method_fails_with_a_clear_message(write, expression, message):
    wb.load_plugin(write(returning(expression)))
    with pytest.raises(wb.WorkbenchError, match=f"method mine {message}"):
        wb.explain("mine", formula(LINEAR))


def test_a_worker_process_needs_no_access_to_the_files(write, tmp_path):
    (tmp_path / "far_away").mkdir()
    files = [write("from far_away import part\n" + EXAMPLE), write("", "far_away/part.py")]
    wb.load_plugin(files[0])
    for file in files:
        file.unlink()
    (tmp_path / "far_away").rmdir()
    fresh, sent = multiprocessing.get_context("spawn"), (plugins.loaded_plugins(),)
    with ProcessPoolExecutor(1, fresh, plugins.install_plugins, sent) as pool:
        assert pool.submit(wb.explain, "nudge", formula(LINEAR)).result().values.tolist() == SLOPES


@pytest.mark.parametrize("loading", ["import methods", "wb.load_plugin('methods.py')"])
def test_a_methods_py_in_the_working_folder_hides_no_built_in_method(write, tmp_path, loading):
    write(EXAMPLE, "methods.py")
    script = f"""import workbench as wb; {loading}
task = wb.Task(wb.Console('pong'), [0], wb.RamByte(0), [0])
print(wb.explain('nudge', task).method, wb.explain('occlusion', task, baseline=[7]).method)"""
    assert python(script, tmp_path).stdout == "nudge occlusion\n"


def test_entry_points_are_found_and_a_broken_one_fails_alone(write, tmp_path):
    write(EXAMPLE, "their_nudge.py")
    (tmp_path / "theirs-1.dist-info").mkdir()
    write("Metadata-Version: 2.1\nName: theirs\nVersion: 1\n", "theirs-1.dist-info/METADATA")
    write(
        "[vcs_workbench.methods]\na = their_missing\nb = their_nudge\n", "theirs-1.dist-info/entry_points.txt"
    )
    done = python("import workbench as wb; print(wb.list_methods()[-1].id)", ROOT, tmp_path)
    assert done.stdout == "nudge\n"
    assert "The methods of their_missing could not be loaded: ModuleNotFoundError" in done.stderr


@pytest.mark.parametrize("game", [[], ["pong"]])
def test_the_window_loads_plugins_before_it_opens(tmp_path, capsys, game):
    assert main([*game, "--plugin", str(tmp_path / "gone.py")]) == 2
    assert "gone.py' cannot be read" in capsys.readouterr().err


POSTPONED = """from __future__ import annotations
import functools
from typing import TYPE_CHECKING, Annotated
import numpy as np, workbench as wb
from wrappers import logged
if TYPE_CHECKING:
    from workbench import Subject

@wb.method("mine", access=wb.Access.NONE)
{decorator}
def mine(subject: {subject}, *, lag: Annotated[int, wb.About("Frames.", 1, 4)] = 1) {returns}:
    return wb.Graph(np.eye(6), lag=lag)
"""
WRAPPERS = """import functools
def logged(function):
    return functools.wraps(function)(lambda *arguments, **options: function(*arguments, **options))
"""


@pytest.mark.parametrize("subject", ["wb.Subject", "Subject"])
@pytest.mark.parametrize("decorator", ["", "@logged", "@functools.cache"])
def test_postponed_annotations_give_the_form_and_the_parameters(write, decorator, subject):
    write(WRAPPERS, "wrappers.py")
    [mine] = wb.load_plugin(
        write(POSTPONED.format(decorator=decorator, subject=subject, returns="-> wb.Graph"))
    )
    assert mine.form == "graph"
    assert mine.parameters == (wb.Parameter("lag", "int", 1, "Frames.", 1, 4),)


@pytest.mark.parametrize("returns", ["", "-> wb.Attribution", "-> np.ndarray", "-> wb.Grahp", "-> 'a graph'"])
def test_any_other_annotation_means_a_map(write, returns):
    write(WRAPPERS, "wrappers.py")
    [mine] = wb.load_plugin(write(POSTPONED.format(decorator="", subject="Subject", returns=returns)))
    assert mine.form == "map"
