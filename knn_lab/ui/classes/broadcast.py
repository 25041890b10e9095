"""One class on the server. It follows the lecturer's lab, and each phone gets the latest picture when it is ready."""

import asyncio
import logging
from functools import partial
from time import monotonic
from typing import Any

from knn_lab.live import cards, survey
from knn_lab.live.feed import Drawn, Feed, Layout
from knn_lab.live.room import SPOT_TEXTS, Record, Room, Shown, code_of
from knn_lab.scene import saved
from knn_lab.scene.scene import Scene
from knn_lab.scene.work import Work
from knn_lab.ui import lanes
from knn_lab.ui.conversation import with_the_lab
from knn_lab.ui.visits import Visit
from knn_lab.visitor import weight
from knn_lab.visitor.channel import encoded
from knn_lab.visitor.lab import Lab
from knn_lab.visitor.parts import Parts

_LOG = logging.getLogger(__name__)

WOKEN_AT_ONCE = 20  # phones, between which the lecturer's own frames get their turn
# In seconds. While the lecturer drags, the class gets a picture only now and then, and one when the hand rests.
DRAG_PAUSE = 0.004  # for each member
HAND_RESTS = 0.06


class Member:
    def __init__(self, device: str, layout: Layout) -> None:
        self.device, self.layout = device, layout
        self.sent = 0  # the last picture
        self.task: str | None = None  # the last for which it was told its own answer
        self.is_reading = False  # whether it has yet to say that it has that one
        self.has_news = asyncio.Event()


class Broadcast:
    def __init__(self, secret: str, record: Record) -> None:
        self.secret, self.code, self.room = secret, code_of(secret), Room(record)
        self.visit: Visit | None = None  # the lecturer's
        self.leader: object = None  # the one socket that steers it
        self.members: set[Member] = set()
        self.started = self.last_used = monotonic()
        self.has_had_members = self.has_ended = False
        self.for_the_lecturer = asyncio.Event()
        self._feed, self._is_stale, self._woken = Feed(), asyncio.Event(), 0
        self._serial, self._parts = 0, dict[Layout, Parts]()
        self._messages: dict[tuple[Layout, int], str] = {}  # of the latest picture, by the one that a phone has
        self._copy: tuple[Shown, str] | None = None
        self._task = asyncio.create_task(self._run())

    def wake(self) -> None:
        """Something that the class may see has changed."""
        self._woken += 1
        self._is_stale.set()

    def end(self) -> None:
        self.has_ended = True
        self._task.cancel()
        self.for_the_lecturer.set()
        for member in self.members:
            member.has_news.set()

    def follow(self, lab: Lab) -> None:
        self.room.follow(lab.stage.copy())
        lab.is_asking = self.room.is_asking_on_the_spot and self.visit is not None and self.visit.lab is lab

    def let_go(self) -> None:
        """The class keeps its last picture, and the lecturer's lab is free to go."""
        if self.visit:
            self.visit.on_frame, self.visit.lab.is_asking = None, False
        self.visit = self.leader = None

    def join(self, member: Member) -> None:
        self.members.add(member)
        self.has_had_members = True
        self.for_the_lecturer.set()
        member.has_news.set() if member.layout in self._parts else self.wake()

    def leave(self, member: Member) -> None:
        self.members.discard(member)
        self.for_the_lecturer.set()

    def message_for(self, member: Member) -> str | None:
        """All that has changed since its last picture. Phones that keep up share one text."""
        if member.sent == self._serial or member.layout not in self._parts:
            return None
        key = member.layout, member.sent
        if key not in self._messages:
            self._messages[key] = encoded(
                {"serial": self._serial, "parts": self._parts[member.layout].since(member.sent)}
            )
        member.sent = self._serial
        return self._messages[key]

    async def copy(self) -> str | None:
        """The scene as a saved form, unless that would give an answer away."""
        shown = self.room.shown
        if shown.scene is None or not self._may_be_copied:
            return None
        if not self._copy or self._copy[0] != shown:
            self._copy = shown, await lanes.light(partial(saved.write, Work(shown.scene)))
        return self._copy[1]

    @property
    def _may_be_copied(self) -> bool:
        scene, poll = self.room.shown.scene, self.room.poll
        return scene is not None and not scene.conceal and not (poll and not poll.is_revealed)

    async def _run(self) -> None:
        is_finished, last = True, None
        while True:
            if is_finished:
                await self._is_stale.wait()
            self._is_stale.clear()
            try:
                if (visit := self.visit) and visit.channel.has_begun:
                    await self._place_points(visit)
                    self.follow(visit.lab)
                layouts, room = {member.layout for member in self.members}, self.room
                wanted = room.shown, room.asked, layouts, cards.for_phones(room), room.task, self._may_be_copied
                if wanted != last or not is_finished:
                    is_finished = await self._send(layouts, may_work=wanted == last)
                    last = wanted
            except Exception:
                _LOG.exception("Could not draw for the class")
                self._feed, is_finished = Feed(), True
            self.for_the_lecturer.set()
            await self._let_a_drag_go_on()

    async def _let_a_drag_go_on(self) -> None:
        until = monotonic() + DRAG_PAUSE * len(self.members)
        await asyncio.sleep(0)
        while self._is_stale.is_set() and monotonic() < until:
            woken = self._woken
            await asyncio.sleep(HAND_RESTS)
            if self._woken == woken:
                return

    async def _place_points(self, visit: Visit) -> None:
        asked, lab = self.room.record.survey, visit.lab
        if asked and asked.points != asked.placed and asked.is_of(lab.scene) and not lab.is_editing:
            points = dict(asked.points)

            def with_the_points(scene: Scene) -> Scene:
                return survey.with_points(scene, points, asked.placed) if asked.is_of(scene) else scene

            def place() -> bool:
                with lab.changing():
                    lab.history.amend(with_the_points)
                    return asked.is_of(lab.scene)

            if await with_the_lab(lab, lanes.light, place):
                asked.placed = points
                if visit.redraw:
                    visit.redraw()

    async def _send(self, layouts: set[Layout], may_work: bool) -> bool:
        """Returns whether the picture is finished."""
        room, shown, asked, poll = self.room, self.room.shown, self.room.asked, self.room.poll
        is_heavy = may_work or (shown.scene is not None and weight.is_large(shown.scene))
        drawn: Drawn | None = await (lanes.heavy if is_heavy else lanes.light)(
            partial(self._feed.draw, shown, asked, layouts, may_work)
        )
        if drawn is None:
            return False
        if poll and drawn.wording:
            text, options, poll.unit, right = drawn.wording
            poll.text = poll.text if poll.source in SPOT_TEXTS else text
            poll.options = options if not any(poll.rounds) or not poll.options else poll.options
            poll.right = right if poll.right is None else poll.right
        about: dict[str, Any] = {"task": room.task, "excuse": shown.excuse, "may_copy": self._may_be_copied}
        about["takes_taps"] = bool(room.poll and room.poll.kind == "tap" and room.poll.is_open)
        shared = {"class": about, "html:class": cards.for_phones(room)}
        self._serial, self._messages = self._serial + 1, {}
        self._parts = {layout: self._parts.get(layout) or Parts() for layout in layouts}
        for layout, parts in drawn.pictures.items():
            self._parts[layout].update(parts | shared, self._serial)
        for number, member in enumerate(list(self.members), start=1):
            member.has_news.set()
            if number % WOKEN_AT_ONCE == 0:
                await asyncio.sleep(0)
        return drawn.is_finished

    @property
    def devices(self) -> int:
        return len({member.device for member in self.members})
