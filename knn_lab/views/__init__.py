"""What "Look inside" offers. Each file here that defines a subclass of `View` with a name is one entry."""

import pkgutil
from importlib import import_module
from typing import Any

from knn_lab.figures.records import Focus
from knn_lab.figures.style import Screen
from knn_lab.study.study import Study
from knn_lab.views.concealed import Concealed
from knn_lab.views.view import View

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

_found: list[type[View]] = [View, *View.__subclasses__()]
VIEWS = {view.name: view for view in sorted(_found, key=lambda view: view.place) if view.name}


def view_of(study: Study, screen: Screen | None = None) -> View:
    """The scene's view or, with the reason, the plain one."""
    scene, screen = study.scene, screen or Screen()
    if scene.conceal:
        return Concealed(study, screen)
    if scene.lens not in VIEWS:
        return View(study, screen, excuse=f"This release has no view called “{scene.lens}”.")
    view = VIEWS[scene.lens]
    excuse = view.why_not(scene) or view.why_not_now(study)
    return View(study, screen, excuse) if excuse else view(study, screen)


def picture(study: Study, screen: Screen, focus: Focus | None = None) -> dict[str, Any]:
    """Everything that the canvas shows of a scene, in named parts that can be sent one by one."""
    with study.memo.picture():
        view = view_of(study, screen)
        view.focus = focus or Focus()
        return view.parts()


def finished_study(study: Study) -> Study:
    """The study behind the scene's view, once that knows who votes."""
    return study.memo.finished(lambda: view_of(study).study)
