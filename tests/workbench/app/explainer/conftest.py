import pytest

from core.study.method import REGISTRY
from workbench.plugins import loading as plugins
from workbench.registry import list_methods


@pytest.fixture
def explainer(user, on_the_ball):
    """Open on Pong's ball, with a short horizon and one cheap method, scored by F, S and M."""
    explainer = user.panels["comparison"].explainer
    explainer.choices.methods, explainer.choices.horizon = ["occlusion"], 2
    explainer.choices.claim = None
    user.trigger("explain")
    return explainer


@pytest.fixture
def comparison(user, explainer):
    return user.panels["comparison"]


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Writes a file with one method, `mine`, of this body."""
    list_methods()
    monkeypatch.setattr(plugins, "_LOADED", {})

    def write(body):
        path = tmp_path / "mine.py"
        head = "import time\nimport workbench as wb\n@wb.method('mine', access=wb.Access.NONE)\n"
        path.write_text(f"{head}def mine(subject):\n    {body}\n")
        return path

    yield write
    REGISTRY.pop("mine", None)
