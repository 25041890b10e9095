"""What a class's question or survey looks like: on the phones, and on the projector."""

import json

from knn_lab.figures import style, words
from knn_lab.figures.markup import Html, class_name, join, note, tag
from knn_lab.figures.style import Trace
from knn_lab.live.polls import Poll
from knn_lab.live.room import SPOT_TEXTS, Room
from knn_lab.live.survey import Survey

TAP_LOOKS = (("x", style.ALARM), ("diamond", "#7B3FE4"), ("cross", "#111111"), ("star", "#00A3A3"))  # by round


def _named(poll: Poll, place: int) -> str:
    name = poll.options[place]
    return class_name(place, (name,) * (place + 1)) if poll.kind == "class" else name


def for_phones(room: Room) -> Html:
    if room.survey:
        return _survey_form(room.survey)
    if (poll := room.poll) is None:
        return Html()
    off = None if poll.is_open else ""
    ways: list[str] = [
        tag("button", _named(poll, place), type="button", data_value=place, disabled=off) for place in poll.options
    ]
    if poll.kind == "number":
        box = tag("input", type="number", step="any", required="", aria_label="Your answer", disabled=off)
        ways = [tag("form", box, poll.unit, tag("button", "Send", disabled=off))]
    # A lesson's question stands in its own card.
    said = [
        poll.text if poll.source in SPOT_TEXTS else "",
        "Once more." if len(poll.rounds) > 1 and poll.is_open else "",
    ]
    if poll.right is not None and poll.source in SPOT_TEXTS:
        said.append(f"Answer: {poll.written((poll.right,))}.")
    return join([tag("b", " ".join(filter(None, said))), tag("div", *ways, css="knn-guess")])


def _survey_form(survey: Survey) -> Html:
    boxes = (
        tag("label", f"{one.name}, {one.span}", tag("input", type="number", step="any", required=""))
        for one in survey.features
    )
    groups = (tag("option", group, value=place) for place, group in enumerate(survey.groups))
    group = tag("label", "Your group", tag("select", tag("option", value=""), *groups, required=""))
    return tag("form", *boxes, group, tag("button", "Send my point"), css="knn-survey")


def _order(label: str, order: str) -> Html:
    return tag("button", label, type="button", id=f"knn-class-{order}", data_order=json.dumps({"type": order}))


def for_the_projector(room: Room, members: int) -> tuple[Html, Html]:
    """What it says, which changes with every answer, and its buttons, which must stay under the hand."""
    if room.needs_consent:
        return tag("p", "The class cannot see this data, which you uploaded."), _order("Show it to the class", "agree")
    if survey := room.survey:
        scene = room.shown.scene
        points = len(scene.data.y) if scene and survey.is_of(scene) else len(survey.points)
        count = tag("b", f"{words.counted(points, 'point')} from {members:,} in the class")
        return join([count, note("Erase removes a point.")]), _order("Stop collecting", "finish")
    if (poll := room.poll) is None:
        return Html(), Html()
    is_spot, rounds = poll.source in SPOT_TEXTS, len(poll.rounds)
    answered = f"{len(poll.rounds[-1]):,} of {max(members, len(poll.rounds[-1])):,} answered"
    said: list[str] = [tag("p", poll.text) if is_spot else ""]
    said.append(tag("b", f"Round {rounds}: " if rounds > 1 else "", answered, "" if poll.is_open else ", closed"))
    if poll.shows_tally:
        said.append(_key_of_taps(poll) if poll.kind == "tap" else _tally(poll))
    if poll.right is not None and is_spot:
        said.append(tag("p", f"Answer: {poll.written((poll.right,))}"))
    what = "taps" if poll.kind == "tap" else "tally"
    buttons = [_order(f"Hide the {what}", "hide") if poll.shows_tally else _order(f"Show the {what}", "tally")]
    if poll.is_revealed:
        buttons.append(_order("Put away", "away"))
    else:
        buttons += [
            _order("Close", "close") if poll.is_open else _order("Ask again", "again"),
            _order("Reveal", "reveal"),
        ]
    return join(said), join(buttons)


def _tally(poll: Poll) -> Html:
    rows, totals = [], [max(len(answers), 1) for answers in poll.rounds]
    for place, (name, counts, has_the_answer) in enumerate(poll.bars()):
        is_right = has_the_answer and poll.is_revealed
        label: str = _named(poll, list(poll.options)[place]) if poll.options else name
        bars = (
            tag("span", tag("i", style=f"width:{count / total:.1%}"), css="knn-bar")
            for count, total in zip(counts, totals, strict=True)
        )
        cells = (
            tag("span", label, " ✓" if is_right else ""),
            tag("span", *bars),
            tag("span", " → ".join(map(str, counts))),
        )
        rows.append(tag("div", *cells, css="knn-won" if is_right else ""))
    return tag("div", *rows, css="knn-tally")


def _key_of_taps(poll: Poll) -> Html:
    keys = (tag("span", f"Round {turn + 1} ", style=f"color:{TAP_LOOKS[turn][1]}") for turn in range(len(poll.rounds)))
    return tag("p", *keys) if len(poll.rounds) > 1 else Html()


def taps(room: Room) -> list[Trace]:
    poll = room.poll
    if not (poll and poll.kind == "tap" and poll.shows_tally):
        return []
    traces = []
    for answers, (symbol, ink) in zip(poll.rounds, TAP_LOOKS, strict=False):
        look = {"symbol": symbol, "color": ink, "size": 13, "line": {"width": 0.8, "color": "#FFFFFF"}}
        traces.append(
            style.scatter(([tap[side] for tap in answers.values()] for side in (0, 1)), "markers", marker=look)
        )
    return traces
