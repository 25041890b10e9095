"""What the lecturer can tell a class, and what the lecturer's page is told of it."""

from time import monotonic
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from knn_lab.figures.markup import join, note, tag
from knn_lab.live import cards
from knn_lab.live.polls import tallies_csv
from knn_lab.live.room import Spot
from knn_lab.live.survey import Feature, Survey
from knn_lab.scene.lesson import Name
from knn_lab.scene.scene import change
from knn_lab.scene.work import Work
from knn_lab.ui import lanes
from knn_lab.ui.classes.broadcast import Broadcast
from knn_lab.ui.conversation import with_the_lab
from knn_lab.ui.invitation import THIS_COMPUTER, as_others_reach
from knn_lab.ui.visits import Visit
from knn_lab.visitor.buttons import BUTTONS

ALONE_FOR = 90  # seconds, after which the page wonders why nobody has come
ONLY_HERE = (
    "This address works on this computer only. To let other devices in, stop the lab and start it with "
    "knn-lab --classroom; the class carries on."
)
NOBODY = (
    "Nobody has joined yet. If phones cannot open the address, the Wi-Fi may keep devices apart, as it often does on "
    "a campus, or a firewall may be in the way. Put everyone on a hotspot, or host the lab on a server."
)


class Order(Struct):
    type: Literal[
        "ask", "close", "again", "tally", "hide", "reveal", "away", "collect", "finish", "agree", "csv", "end"
    ]
    spot: Spot = "class"
    text: Name = ""
    features: tuple[Feature, Feature] | None = None
    groups: str = ""


def invitation(page_address: str, code: str) -> str:
    import segno

    address = as_others_reach(page_address)
    link = f"{address}{'' if address.endswith('.html') else '/'}?class={code}"
    picture = tag("img", src=segno.make_qr(link).svg_data_uri(light="#fff", omitsize=True), alt=f"QR code for {link}")
    return join([picture, tag("code", link), note(ONLY_HERE if urlsplit(address).hostname in THIS_COMPUTER else "")])


def report(live: Broadcast) -> dict[str, Any]:
    card, buttons = cards.for_the_projector(live.room, live.devices)
    is_alone = not live.has_had_members and monotonic() - live.started > ALONE_FOR
    html = {"card": card, "buttons": buttons, "count": f"{live.devices:,}", "alone": note(NOBODY if is_alone else "")}
    return {"html": html, "taps": cards.taps(live.room), "record": msgspec.json.encode(live.room.record).decode()}


async def obey(live: Broadcast, visit: Visit, message: str) -> dict[str, Any]:
    try:
        reply = await _carry_out(msgspec.json.decode(message, type=Order), live, visit)
    except msgspec.ValidationError:
        return {"problem": "A name is too long, or a number is missing or too large."}
    except ValueError as error:
        return {"problem": str(error).rstrip(".") + "."}
    live.last_used = monotonic()
    live.wake()
    live.for_the_lecturer.set()
    if visit.redraw:
        visit.redraw()
    return {"done": reply}


async def _carry_out(order: Order, live: Broadcast, visit: Visit) -> str:
    room, lab, poll = live.room, visit.lab, live.room.poll
    match order.type:
        case "ask":
            live.follow(lab)
            room.check_spot(order.spot)
            await with_the_lab(lab, lanes.light, lambda: lab.apply(lambda scene: change(scene, conceal=True)))
            room.ask(order.spot, order.text)
            live.follow(lab)
        case "close" | "tally" if poll:  # A tally that is on show would sway those who are still answering.
            poll.is_open, poll.shows_tally = False, poll.shows_tally or order.type == "tally"
        case "hide" if poll:
            poll.shows_tally = False
        case "again" if poll and not poll.is_revealed:
            poll.ask_again()
        case "reveal" if poll and not poll.is_revealed:
            button = "next" if lab.page and lab.page.open_question else "conceal" if lab.scene.conceal else "dismiss"
            await with_the_lab(lab, lanes.light, lambda: BUTTONS[button](lab))
            live.follow(lab)
        case "away":
            room.put_away()
        case "collect" if order.features:
            survey = Survey(order.features, tuple(filter(None, map(str.strip, order.groups.split(",")))))
            scene = survey.first_scene()
            await with_the_lab(lab, lanes.light, lambda: lab.open(Work(scene)))
            room.put_away()
            room.record.survey, room.record.surveys = survey, room.record.surveys + 1
        case "finish" if room.record.survey:
            room.record.survey.is_open = False
        case "agree":
            room.agree(lab.scene)
        case "csv":
            return tallies_csv(room.record.polls)
        case "end":
            live.end()
    return ""
