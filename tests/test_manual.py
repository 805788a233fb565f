"""The manual's links lead somewhere, its Python runs, and its command lines are understood."""

import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent

import pytest
import typer

import workbench as wb
from core.study.method import REGISTRY
from workbench.cli import app, main, with_command

ROOT = Path(__file__).parents[1]
TEXTS = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", TEXTS)


def blocks(page, language):
    return [block for tag, block in FENCED.findall(TEXTS[page]) if tag == language]


def links(text):
    """Each local link's file and anchor, either of which may be empty."""
    return re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text)


def command_lines(page, program):
    """The words after the program, in every block and code span. A remark starts at # or a wide gap."""
    fenced = [block for _, block in FENCED.findall(TEXTS[page])]
    spans = re.findall(rf"`({program}\b[^`]*)`", TEXTS[page])
    lines = [*"".join(fenced).splitlines(), *(" ".join(span.split()) for span in spans)]
    found = [re.match(rf"{program} (.*?)(  | #| >| \[|$)", line) for line in lines]
    return [shlex.split(each[1]) for each in found if each and not each[1].startswith("[")]


def a_session():
    assert main(["record", "pong", "--frames", "10", "--out", "pong.h5"]) == 0


def a_pack():
    Path("brief.toml").write_text('horizon = 1\nstates = 1\noutputs = ["ram"]', encoding="utf-8")
    assert main(["pack", "--games", "rally", "--protocol", "brief.toml"]) == 0


FILES_TAKEN_AS_GIVEN = {
    "docs/reference/session-format.md": a_session,
    "docs/how-to/scoring-without-a-rom.md": a_pack,
}


@pytest.fixture
def forget_new_methods():
    before = {method.id for method in wb.list_methods(vision=True)}
    yield
    for id in REGISTRY.keys() - before:
        del REGISTRY[id]


@pytest.mark.usefixtures("forget_new_methods")
@pytest.mark.parametrize("page", [page for page in TEXTS if blocks(page, "python")])
def test_every_python_example_runs(page, tmp_path, monkeypatch):
    """Each by itself, as a reader would paste it."""
    if '["dasm"' in TEXTS[page] and not shutil.which("dasm"):
        pytest.skip("dasm is not installed")
    monkeypatch.chdir(tmp_path)
    if make_files := FILES_TAKEN_AS_GIVEN.get(page):
        make_files()
    for example in blocks(page, "python"):
        exec(compile(dedent(example), page, "exec"), {"__name__": "__main__"})


@each_page
def test_no_example_escapes_by_its_tag(page):
    for tag, block in FENCED.findall(TEXTS[page]):
        assert tag == "python" or not re.search(r"^ *(from \S+ )?import |\bwb\.\w+\(", block, re.MULTILINE)


@each_page
def test_the_command_understands_every_line(page):
    root = typer.main.get_command(app)
    for words in command_lines(page, "vcs-workbench"):
        name, *rest = with_command(words)
        if name.startswith("-") or "--help" in rest:
            assert main(words) == 0
        elif rest:  # A command by itself is a mention, which may lack its arguments.
            root.commands[name].make_context(name, rest)


@each_page
def test_make_targets_and_benchmarks_exist(page):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
    assert [words for words in command_lines(page, "make") if words[0] not in targets] == []
    assert [words for words in command_lines(page, "python -m") if not find_spec(words[0])] == []


def test_pong_plays_as_the_tutorial_says():
    pong = wb.Debugger("pong")
    pong.autoplay = 0
    pong.run(124)
    assert (pong.history(49)[120], pong.ram[49]) == (0x46, 0x4A)


def test_the_tutorial_quotes_rally_as_it_is():
    source = (ROOT / "resources/cartridges/rally.asm").read_text(encoding="utf-8")
    assert [quoted in source for quoted in blocks("docs/tutorial.md", "asm")] == [True] * 3


@each_page
def test_links_lead_to_files_and_headings(page):
    for file, anchor in links(TEXTS[page]):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        if anchor:
            prose = FENCED.sub("", target.read_text(encoding="utf-8"))
            headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page_once():
    listed = [file for file, _ in links(TEXTS["README.md"].partition("## Manual")[2])]
    assert sorted(file for file in listed if file.endswith(".md")) == sorted(TEXTS.keys() - {"README.md"})
