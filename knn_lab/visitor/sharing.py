"""What Share hands over, in either host."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from knn_lab.figures.markup import tag
from knn_lab.scene import saved
from knn_lab.scene.lesson import Lesson
from knn_lab.scene.work import Work
from knn_lab.visitor.lab import Lab


def shared(lab: Lab, from_the_start: bool) -> Work:
    """A lesson of one's own can begin at its first page, or at the one on show."""
    if from_the_start and isinstance(lab.lesson, Lesson):
        return Work(lab.lesson.pages[0].scene, lab.lesson)
    return Work(lab.scene, lab.lesson, lab.stage.page)


def kind_of(work: Work) -> str:
    return "lesson" if isinstance(work.lesson, Lesson) else "scene"


def file_name(work: Work) -> str:
    title = re.sub(r"\W+", "-", work.lesson.title.lower()).strip("-")[:60] if isinstance(work.lesson, Lesson) else ""
    return f"{title or kind_of(work)}.knn.json"


def is_private(work: Work) -> bool:
    return any(data.is_private for data in saved.datasets_in(work))


def link(address: str, work: Work, published: Mapping[str, Lesson] | None = None) -> str | None:
    """None if the work is too large for one. A lesson that is published at the address may go by its name."""
    start = address if address.endswith(("/", ".html")) else address + "/"
    if code := saved.write_link(work):
        return f"{start}?scene={code}"
    names = [name for name, lesson in (published or {}).items() if work == Work(lesson.pages[0].scene, lesson)]
    return f"{start}?lesson={quote(names[0])}" if names else None


def snippet(link: str) -> str:
    """HTML that embeds a site's link in another page."""
    look = "width:100%;height:680px;border:0"
    return tag("iframe", src=link.replace("?", "?embed&", 1), title="KNN Lab", loading="lazy", style=look)
