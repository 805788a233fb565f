"""The toolbar's way about the window: the three jobs, and the workspaces of the chosen one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QSizePolicy, QStackedWidget, QToolButton

from widgets.common.parts import STRETCH, action_button, holder, row, tool
from workbench.app.common.context import Context
from workbench.app.shell.layout import JOBS, job_of
from workbench.app.shell.workspaces import Workspaces

_NARROWEST = 1300


class Navigator:
    """In a narrow window it is one button with a menu."""

    def __init__(self, context: Context, workspaces: Workspaces) -> None:
        self._workspaces, self._pages = workspaces, QStackedWidget()
        self.jobs: dict[str, QToolButton] = {}
        self._group = QButtonGroup(context)
        for job, names in JOBS.items():
            action = context.actions[f"job_{job.lower()}"]
            context.actions.bind(f"job_{job.lower()}", partial(workspaces.take_up, job))
            self.jobs[job] = button = tool(job, f"{action.statusTip()}   {action.shortcut().toString()}")
            button.setCheckable(True)
            button.clicked.connect(action.trigger)
            self._group.addButton(button)
            tabs = [action_button(workspaces.choices[name]) for name in names]
            for tab in tabs:
                tab.setProperty("role", "tab")
            self._pages.addWidget(holder(row(*tabs, STRETCH, gap=0)))
        self._pages.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self._switch = QFrame()
        self._switch.setObjectName("jobs")
        self._switch.setLayout(row(*self.jobs.values(), gap=0))
        self._menu = tool("", "Choose a workspace", "down")
        self._menu.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._menu.setMenu(workspaces.menu)
        self._menu.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.view = holder(row(STRETCH, self._switch, self._pages, self._menu, gap=8))
        self.view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        workspaces.changed.connect(self.follow)

    def follow(self) -> None:
        name, narrow = self._workspaces.name, self.view.window().width() < _NARROWEST
        job = job_of(name)
        self.jobs[job].setChecked(True)
        self._pages.setCurrentIndex(list(JOBS).index(job))
        self._menu.setText(self._workspaces.choices[name].text() if name in JOBS[job] else name)
        self._menu.setVisible(narrow)
        for part in (self._switch, self._pages):
            part.setVisible(not narrow)
