import re
from pathlib import Path

import pytest

import workbench as wb
from workbench.cli import main
from workbench.cli.methods import catalogue_page, reference_page

PAGE = Path(__file__).parents[2] / "docs/reference/method-reference.md"


def test_the_reference_page_matches_the_registry():
    built_in = [
        method for method in wb.list_methods(vision=True) if method.function.__module__.startswith("methods.")
    ]
    remedy = "Run: vcs-workbench methods --catalogue > docs/reference/method-reference.md"
    assert PAGE.read_text(encoding="utf-8") == catalogue_page(built_in), remedy


def test_the_catalogue_has_each_method_once_under_its_home_claim(capsys):
    assert main(["methods", "--catalogue"]) == 0
    page = capsys.readouterr().out
    assert sorted(re.findall(r"^\| \[?`(\w+)`", page, re.MULTILINE)) == sorted(
        method.id for method in wb.list_methods(vision=True)
    )
    assert "`linear_probe`" in page.split("## Variable")[1].split("## Relevance")[0]


def test_the_command_lists_every_method_and_those_that_cannot_apply(capsys):
    assert main(["methods"]) == 0
    first_words = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line.strip()}
    assert first_words >= {method.id for method in wb.list_methods()} | {"grad_cam", "VIPER", "TCAV"}


@pytest.mark.parametrize(
    ("id", "message"),
    [
        ("oclusion", "did you mean 'occlusion'?"),
        ("cam", "CAM cannot apply to this machine: it weights"),
    ],
)
def test_an_unknown_method_gets_a_hint_or_a_reason(id, message, capsys):
    assert main(["methods", id]) == 2
    assert message in capsys.readouterr().err


def test_the_manuals_example_finds_the_balls_x(capsys):
    exec(
        re.search(
            r"```python\n(.*?)```",
            (PAGE.parents[1] / "concepts/methods.md").read_text(encoding="utf-8"),
            re.S,
        )[1],
        {},
    )
    assert capsys.readouterr().out.split()[0] == "49"


def test_a_method_is_described_with_its_formula_and_the_notation(capsys):
    assert main(["methods", "occlusion"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "    w_i = mean_b |y - f(x; i=b_i)|" in lines
    assert any(line.startswith("    f(x; i=a) ") for line in lines)


def test_the_page_describes_every_parameter_and_a_shared_one_once():
    page = reference_page(methods := wb.list_methods())
    sections = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", page, re.MULTILINE))
    for method in methods:
        shared = [
            line
            for line in sections["Shared parameters"].splitlines()
            if re.search(rf" {method.id}[,.]", line)
        ]
        for parameter in method.parameters:
            assert f"`{parameter.name}" in sections[method.id]
            assert parameter.help in "".join([sections[method.id], *shared])
    assert page.count("What stands in for an absent cause") == 1


def test_the_reference_gives_a_methods_claims_with_its_home_first():
    assert "Claim: variable, relevance." in reference_page(
        [each for each in wb.list_methods() if each.id == "linear_probe"]
    )
