import pytest

import workbench as wb


def kept(user):
    return [(each.task.output, each.task.horizon, len(each.findings)) for each in user.context.studies]


def test_the_opening_task_and_a_longer_horizon_are_there_on_reopening(user, explainer, new_user, tmp_path):
    opening = explainer.current.task.output
    user.panels["ask"].horizon.setValue(5)
    user.settle()
    explainer.questions.ask(wb.RamByte(49))
    user.settle()
    user.trigger("frame", "frame")
    user.window.documents.save_to(tmp_path / "kept.h5")
    later = new_user()
    later.open(tmp_path / "kept.h5")
    assert kept(later) == [(opening, 2, 2), (opening, 5, 2), (wb.RamByte(49), 5, 2), (wb.RamByte(49), 5, 2)]
    later.trigger("explain")
    assert (later.panels["ask"].kept.count(), later.context.unsaved) == (4, False)


@pytest.mark.parametrize("saved", ["before any result", "before one more method"])
def test_a_result_that_arrives_after_a_save_is_unsaved_work(user, explainer, tmp_path, saved):
    if saved == "before any result":
        user.context.actions["frame"].trigger()
    user.window.documents.save_to(tmp_path / "early.h5")
    if saved == "before one more method":
        explainer.answers.choose("magnitude", True)
    user.settle()
    user.settle()
    assert user.context.unsaved
    assert user.window.windowTitle().startswith("•")
    assert user.context.studies[0].task.state.frame == 80


def test_a_task_that_the_user_has_added_a_method_to_outlasts_a_step(user, explainer):
    assert not user.context.unsaved
    explainer.answers.choose("magnitude", True)
    user.settle()
    assert user.context.unsaved
    user.trigger("frame")
    assert [each.task.state.frame for each in user.context.studies] == [80, 81]


def test_different_questions_have_different_names(user, explainer):
    for output in (wb.ObjectY("P0", (0, 0, 160, 30)), wb.ObjectY("P0", (0, 30, 160, 170)), wb.ObjectY("P0")):
        explainer.questions.ask(output)
        user.settle()
    user.context.do(lambda it: it.poke(49, 99))
    user.settle()
    explainer.questions.ask(wb.ObjectY("P0"), here=True)
    user.settle()
    offered = user.panels["ask"].kept
    titles = [offered.itemText(place) for place in range(offered.count())]
    assert len(set(titles)) == len(titles) >= 4
    assert titles[-1].endswith("(another state)")


def ask_for(kind, user, explainer):
    if kind == "claim":
        explainer.answers.set_claim("necessity")
    else:
        user.window.workspaces.switch_to("Graph")
        user.context.show_panel("graphs")  # At once, and not in a later turn.


@pytest.mark.parametrize("kind", ["claim", "graph"])
def test_a_result_that_arrives_as_the_game_plays_on_is_unsaved_work(user, explainer, tmp_path, kind):
    study = explainer.current.study
    before = len(study.findings) + len(study.marked)
    ask_for(kind, user, explainer)
    user.window.documents.save_to(tmp_path / "early.h5")
    user.window.workspaces.switch_to("Play")
    user.context.set_playing(True)
    user.settle()
    assert user.context.unsaved
    user.window.documents.save()
    (stored,) = wb.load_session(tmp_path / "early.h5").studies
    assert len(stored.findings) + len(stored.marked) == len(study.findings) + len(study.marked) > before


def test_a_task_that_the_user_has_chosen_a_graph_method_for_outlasts_a_step(user, explainer):
    ask_for("graph", user, explainer)
    user.settle()
    methods = user.panels["graphs"].method
    methods.setCurrentIndex(place := methods.findData("granger"))
    methods.activated.emit(place)
    user.settle()
    assert user.context.unsaved
    user.trigger("frame")
    assert "granger" in [each.explanation.method for each in user.context.studies[0].findings]


def test_after_a_restart_the_question_gives_the_timelines_frame(user, comparison):
    assert "frame 80: " in comparison.sheet.question.text()
    user.trigger("power_on")
    user.play(90)
    assert "frame 170 (90 since the restart): " in comparison.sheet.question.text()
