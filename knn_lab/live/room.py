"""One class: what it is shown, what it has been asked, and all that the lecturer's browser keeps of it."""

import base64
import hashlib
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from knn_lab import lessons
from knn_lab.data.dataset import Origin
from knn_lab.live.polls import Poll
from knn_lab.live.survey import Survey
from knn_lab.scene import sources
from knn_lab.scene.lesson import Lesson, Name, Page, Question, Step
from knn_lab.scene.scene import Index, Scene
from knn_lab.visitor.lab import Stage

CODE_LENGTH = 12  # characters of 5 bits
MAX_POLLS = 100
MAX_POINTS = 20_000
MAX_VALUES = 2_000_000

Spot = Literal["class", "k", "tap"]
SPOT_TEXTS: dict[Spot, str] = {
    "class": "Which class wins at the query?",
    "k": "Which k will score best?",
    "tap": "Tap a place where the decision boundary runs.",
}


def code_of(secret: str) -> str:
    """A restarted server knows a class again by its secret alone, and the code does not give the secret away."""
    return base64.b32encode(hashlib.sha256(secret.encode()).digest())[:CODE_LENGTH].decode()


class Record(Struct, forbid_unknown_fields=True):
    """The server writes nothing to disk. After a restart, the lecturer's browser brings this back."""

    polls: Annotated[list[Poll], Meta(max_length=MAX_POLLS)] = []
    current: Index | None = None  # the poll that is on show
    survey: Survey | None = None
    surveys: Index = 0  # how many there have been
    agreed_to: Name = ""  # the fingerprint of uploaded data that the class may see


class Shown(NamedTuple):
    """What the class is to see: a scene and its lesson's page, or why there is none."""

    scene: Scene | None = None
    lesson: str | Lesson | None = None
    page: int = 0
    excuse: str = "Waiting for the lecturer."


class Room:
    def __init__(self, record: Record) -> None:
        self.record, self.shown = record, Shown()
        self.needs_consent = False
        self.asked: Page | None = None  # the page of the current poll, if it has one
        self._agreed: Origin | None = None  # Edits hand an origin on, so consent outlasts them.

    @property
    def poll(self) -> Poll | None:
        return dict(enumerate(self.record.polls)).get(self.record.current) if self.record.current is not None else None

    @property
    def survey(self) -> Survey | None:
        survey = self.record.survey
        return survey if survey and survey.is_open and not self.poll else None

    @property
    def is_asking_on_the_spot(self) -> bool:
        return self.poll is not None and self.poll.source in SPOT_TEXTS and not self.poll.is_revealed

    @property
    def task(self) -> str:
        """Names what students are to send now, so that a late answer cannot count for the next question."""
        if self.survey:
            return f"survey {self.record.surveys}"
        return f"poll {self.record.current} {len(self.poll.rounds)}" if self.poll else ""

    def take(self, device: str, task: str, value: tuple[float, ...]) -> None:
        """Raises ValueError, in words for the student."""
        taker = self.survey or self.poll
        if taker is None or task != self.task:
            raise ValueError("That question has closed.")
        taker.take(device, value)

    def sent_by(self, device: str) -> tuple[float, ...] | None:
        answers = self.survey.points if self.survey else self.poll.rounds[-1] if self.poll else {}
        return answers.get(device)

    def agree(self, scene: Scene) -> None:
        self._agreed = scene.data.origin

    def follow(self, stage: Stage) -> None:
        """Takes in what the lecturer has on show."""
        scene, data = stage.history.scene, stage.history.scene.data
        if data.is_private and self.record.agreed_to and self._agreed is None:
            self._agreed = data.origin if sources.fingerprint(data) == self.record.agreed_to else None
        is_large = len(data.y) > MAX_POINTS or data.X.size + len(data.y) * scene.noise_features > MAX_VALUES
        self.needs_consent = data.is_private and data.origin is not self._agreed and not is_large
        if stage.is_editing:  # The editor shows answers.
            self.shown = Shown(excuse="The lecturer is editing a lesson.")
        elif is_large:
            self.shown = Shown(excuse="This scene is too large to send. Look at the projector.")
        elif self.needs_consent:
            self.shown = Shown(excuse="This data is for the projector only.")
        else:
            self.shown = Shown(scene, stage.lesson, stage.page, "")
            if data.is_private:
                self.record.agreed_to = sources.fingerprint(data)
        if self.shown.scene:
            self._keep_a_spot_question_with(self.shown.scene)
        self._follow_the_question()

    def _keep_a_spot_question_with(self, scene: Scene) -> None:
        """It is never marked against another scene. If it had not been revealed, it returns with its own."""
        last = self.record.polls[-1] if self.record.polls else None
        if last is None or last.source not in SPOT_TEXTS:
            return
        if last.setting != _setting_of(self.shown):
            if self.poll is last:
                self.put_away()
        elif not self.poll and not last.is_revealed and scene.conceal:
            self.record.current, last.is_open = len(self.record.polls) - 1, not last.shows_tally

    def _follow_the_question(self) -> None:
        scene, lesson, number, _ = self.shown
        poll, page = self.poll, None if lesson is None else lessons.page_of(lesson, number)
        if poll and poll.source in SPOT_TEXTS and not (page and page.open_question):
            if scene and not scene.conceal:
                poll.is_open, poll.is_revealed = False, True
            self.asked = _page_for(poll.source, scene)._replace(is_answer=poll.is_revealed) if scene else None
            return
        self.asked = page if page and page.step.question else None
        source = self.asked and lesson and _source_of(lesson, self.asked)
        known = [place for place, one in enumerate(self.record.polls) if one.source == source]
        if poll and poll.source != source and scene:
            self.put_away()
        if self.asked and known and not self.poll:
            self.record.current = known[-1] if self.asked.open_question else None
            if self.poll and not self.poll.is_revealed:
                self.poll.is_open = True
        elif (
            self.asked and self.asked.open_question and source and not self.poll and len(self.record.polls) < MAX_POLLS
        ):
            self._begin(Poll(self.asked.open_question.kind, "", source))
        if self.poll and self.asked and self.asked.is_answer:
            self.poll.is_open, self.poll.is_revealed = False, True
        elif self.poll and self.asked and self.poll.is_revealed:
            self.poll.conceal()

    def check_spot(self, spot: Spot) -> None:
        """Raises ValueError, in words for the lecturer, if this cannot be asked now."""
        scene = self.shown.scene
        if scene is None:
            raise ValueError("The class cannot see this scene, so it cannot be asked about it.")
        if self.asked and self.asked.open_question and self.poll and self.poll.source not in SPOT_TEXTS:
            raise ValueError("The lesson's own question is on show. Reveal it first.")
        if len(self.record.polls) == MAX_POLLS:
            raise ValueError(f"A class can be asked up to {MAX_POLLS} questions. Save the tallies, and start another.")
        if len(scene.data.y) < 2:
            raise ValueError("There are too few points to ask about.")
        if spot != "k" and not scene.data.classes:
            raise ValueError("That question needs classes, not values.")
        if spot == "class" and scene.hide_query:
            raise ValueError("That question needs the query, which is hidden.")
        if spot == "tap" and scene.board != "map":
            raise ValueError("That question needs the map.")

    def ask(self, spot: Spot, text: str) -> None:
        """The scene must be concealed by now: showing its answer is what reveals this question's."""
        text = text.strip() or SPOT_TEXTS[spot]
        self._begin(Poll("number" if spot == "k" else spot, text, spot, _setting_of(self.shown)))

    def _begin(self, poll: Poll) -> None:
        self.put_away()
        self.record.polls.append(poll)
        self.record.current = len(self.record.polls) - 1

    def put_away(self) -> None:
        if self.poll:
            self.poll.is_open = False
        self.record.current = None


def _digest(*words: object) -> str:
    return hashlib.sha256(repr(words).encode()).hexdigest()[:16]


def _source_of(lesson: str | Lesson, page: Page) -> str:
    question = page.step.question
    return _digest(lessons.whole(lesson).title, page.place, page.step.text, question and question.choices)


def _setting_of(shown: Shown) -> str:
    """Edits and settings leave it as it is, and so does a restart."""
    assert shown.scene
    data, title = shown.scene.data, shown.lesson and lessons.whole(shown.lesson).title
    return _digest(msgspec.json.encode(data.origin), data.features, data.classes, title, shown.page)


def _page_for(spot: str, scene: Scene) -> Page:
    """A question on the spot is answered as a lesson's is."""
    question = {"class": Question("class"), "k": Question("number", answer="best_k")}.get(spot)
    return Page(0, Step("", scene, question=question))
