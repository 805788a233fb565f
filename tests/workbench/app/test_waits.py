"""What keeps the window from standing still. benchmarks/window_waits.py has the times."""


def test_a_switch_refreshes_each_panel_on_show_once_and_no_other(user, monkeypatch):
    user.window.workspaces.switch_to("ROM")  # A first visit also lays the panels out.
    user.settle()
    refreshed = []
    for id in ("cpu", "stack", "rom", "disassembly"):
        monkeypatch.setattr(user.panels[id], "refresh", lambda id=id: refreshed.append(id))
    for name in ("ROM", "Debug", "ROM"):
        refreshed.clear()
        user.window.workspaces.switch_to(name)
        user.settle()
        assert sorted(refreshed) == (["disassembly", "rom"] if name == "ROM" else ["cpu", "disassembly"])
