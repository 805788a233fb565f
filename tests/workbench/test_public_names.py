import pytest

import workbench as wb
from tests.support.public_names import broken, listed_entries, present_entries
from workbench.cli import COMMANDS, main


def test_every_listed_name_and_flag_still_works():
    """Additions pass. `python -m tests.support.public_names` lists them, and so pins them too."""
    promised = listed_entries()
    assert any(entry.startswith("wb.Console.step(action=...") for entry in promised)
    assert broken(promised, present_entries()) == []


@pytest.mark.parametrize(
    ("changed", "kept"),
    [
        ("f(a, b=1, *, c=2)", True),
        ("f(a, b=1, d=0, *, c=2, e=3)", True),
        ("f(a=0, b=1, c=2)", True),
        ("g(a, b=1, *, c=2)", False),
        ("f", False),
        ("f(x, b=1, *, c=2)", False),
        ("f(a, b=1)", False),
        ("f(a, b=5, *, c=2)", False),
        ("f(a, b, *, c=2)", False),
        ("f(a, *, b=1, c=2)", False),
        ("f(a, d=0, b=1, *, c=2)", False),
        ("f(a, b=1, *, c=2, e)", False),
    ],
)
def test_only_additions_keep_the_promise(changed, kept):
    assert (broken(["f(a, b=1, *, c=2)"], [changed, "new"]) == []) == kept


def test_the_version_is_printed(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"vcs-workbench {wb.__version__}\n"


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_shows_no_python_types(command, capsys):
    assert main([*command.split(), "--help"]) == 0
    shown = capsys.readouterr().out
    assert shown.startswith(f"Usage: vcs-workbench {command}")
    assert not {*"<{`"} & {*shown.replace("<=", "")}
