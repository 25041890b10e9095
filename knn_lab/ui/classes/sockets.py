"""The sockets of a live class. Only its secret steers it; its code lets a phone follow and answer."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.websockets import WebSocket

from knn_lab.live.feed import Layout
from knn_lab.live.polls import Device, Value
from knn_lab.live.room import Record, code_of
from knn_lab.ui.classes import steering
from knn_lab.ui.classes.broadcast import Broadcast, Member
from knn_lab.ui.visits import visit_for
from knn_lab.visitor.channel import encoded

MAX_CLASSES = 20
MAX_MEMBERS = 600
MAX_IDLE = 3 * 3600  # seconds since the lecturer last did anything
MAX_MESSAGE = 1_000  # characters from a phone
BETWEEN_ANSWERS = 0.2  # seconds. A phone that sends faster is read no faster.
BETWEEN_REPORTS = 0.25  # to the lecturer

CLASSES: dict[str, Broadcast] = {}  # by code


def end_idle_classes() -> None:
    for code in [code for code, one in CLASSES.items() if monotonic() - one.last_used > MAX_IDLE]:
        CLASSES.pop(code).end()


async def _together(*loops: Awaitable[None]) -> None:
    """Until the first of them ends."""
    tasks = [asyncio.ensure_future(loop) for loop in loops]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()


class _Lecturer(Struct):
    secret: Annotated[str, Meta(min_length=32, max_length=64)]
    token: Annotated[str, Meta(max_length=64)]  # of the visit to follow
    address: Annotated[str, Meta(max_length=500)]
    record: msgspec.Raw = msgspec.Raw(b"{}")  # as the browser last stored it


async def lead(socket: WebSocket) -> None:
    hello = msgspec.json.decode(await socket.receive_text(), type=_Lecturer)
    code = code_of(hello.secret)
    deserted = [one for one in CLASSES.values() if not one.leader and not one.members]
    if code not in CLASSES and len(CLASSES) >= MAX_CLASSES and deserted:  # Its browser can take it up again.
        CLASSES.pop(min(deserted, key=lambda one: one.last_used).code).end()
    if code not in CLASSES and len(CLASSES) >= MAX_CLASSES:
        await socket.send_json({"over": f"This server has {MAX_CLASSES} classes already. Try again later."})
        return
    if code not in CLASSES:
        try:
            record = msgspec.json.decode(hello.record, type=Record)
        except msgspec.MsgspecError:
            await socket.send_json({"over": "The stored class could not be read. Start another."})
            return
        CLASSES[code] = Broadcast(hello.secret, record)
    live, visit = CLASSES[code], visit_for(hello.token)
    if not secrets.compare_digest(live.secret.encode(), hello.secret.encode()):
        return

    def on_frame() -> None:
        live.last_used = monotonic()
        live.wake()

    live.let_go()
    live.visit, visit.on_frame, live.leader = visit, on_frame, socket
    live.for_the_lecturer.set()
    on_frame()

    async def report() -> None:
        await socket.send_text(encoded({"invitation": steering.invitation(hello.address, code)}))
        told = None
        while live.leader is socket and not live.has_ended:
            live.for_the_lecturer.clear()
            if (news := steering.report(live)) != told:
                await socket.send_text(encoded(told := news))
            await asyncio.sleep(BETWEEN_REPORTS)
            with suppress(TimeoutError):
                await asyncio.wait_for(live.for_the_lecturer.wait(), 10)
        await socket.send_json({"over": "The class has ended."} if live.has_ended else {"moved": True})

    async def listen() -> None:
        async for message in socket.iter_text():
            if live.leader is socket:
                await socket.send_text(encoded(await steering.obey(live, visit, message)))
            if live.has_ended:
                CLASSES.pop(code, None)

    try:
        await _together(report(), listen())
    finally:
        if live.leader is socket:
            live.let_go()


class _Student(Struct):
    code: str
    device: Device
    layout: Layout


class _Seen(Struct, tag="seen"):
    """The last picture has arrived."""


class _Answer(Struct, tag="answer"):
    task: str
    value: Value


class _Copy(Struct, tag="copy"):
    """The student wants to explore."""


async def follow(socket: WebSocket) -> None:
    async def read(kind: Any) -> Any:
        message = await socket.receive_text()
        return msgspec.json.decode(message if len(message) <= MAX_MESSAGE else "", type=kind)

    hello: _Student = await read(_Student)
    live = CLASSES.get(hello.code.strip().upper())
    if live is None or len(live.members) >= MAX_MEMBERS:
        await asyncio.sleep(1)  # So that codes cannot be tried quickly.
        absent = "No class with this code is running just now. Check the address; this page keeps trying."
        await socket.send_json({"wait": f"This class is full, at {MAX_MEMBERS}." if live else absent})
        return
    member = Member(hello.device, hello.layout)
    live.join(member)
    try:
        await _together(_show(live, member, socket), _hear(live, member, socket, read))
    finally:
        live.leave(member)


async def _show(live: Broadcast, member: Member, socket: WebSocket) -> None:
    """One picture is on its way at a time, so a slow phone skips some, and nothing queues up for it."""
    while not live.has_ended:
        if not member.is_reading and member.task != live.room.task:
            member.task = live.room.task
            await socket.send_text(encoded({"task": member.task, "kept": live.room.sent_by(member.device)}))
        if not member.is_reading and (message := live.message_for(member)):
            member.is_reading = True
            await socket.send_text(message)
        await member.has_news.wait()
        member.has_news.clear()
    await socket.send_json({"over": "The class has ended."})


async def _hear(live: Broadcast, member: Member, socket: WebSocket, read: Callable[[Any], Awaitable[Any]]) -> None:
    while True:
        message = await read(_Seen | _Answer | _Copy)
        if isinstance(message, _Seen) and member.is_reading:
            member.is_reading = False
            member.has_news.set()
            continue
        if isinstance(message, _Copy):
            await socket.send_text(encoded({"copy": await live.copy()}))
        elif isinstance(message, _Answer):
            reply: dict[str, Any] = {"task": message.task, "kept": message.value}
            try:
                live.room.take(member.device, message.task, message.value)
            except ValueError as error:
                reply = {"task": message.task, "refused": str(error)}
            live.wake() if live.room.survey else live.for_the_lecturer.set()
            await socket.send_text(encoded(reply))
        await asyncio.sleep(BETWEEN_ANSWERS)
