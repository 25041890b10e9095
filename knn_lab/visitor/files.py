"""A file that a visitor opens: a saved scene or lesson, or a lesson in TOML."""

from knn_lab.lessons import toml_form
from knn_lab.scene import saved
from knn_lab.scene.work import Work
from knn_lab.views import VIEWS
from knn_lab.visitor.controls import GROUPS

ENDINGS = (".json", ".toml")


def read(name: str, content: bytes) -> Work:
    """Raises ValueError, in words for the user, if it is neither."""
    if not name.lower().endswith(".toml"):
        return saved.read(content)
    lesson = toml_form.read(content)
    for page in lesson.pages:
        if unknown := [group for group in page.controls if group not in GROUPS]:
            raise ValueError(
                f"Step {page.place + 1}: There are no controls called {unknown[0]!r}. There are: {', '.join(GROUPS)}."
            )
        if page.scene.lens not in VIEWS:
            raise ValueError(
                f"Step {page.place + 1}: There is no view called {page.scene.lens!r}. There are: {', '.join(VIEWS)}."
            )
    return Work(lesson.pages[0].scene, lesson)
