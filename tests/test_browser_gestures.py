"""Mouse, touch and keyboard on the map, in real Chromium."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from knn_lab.figures.style import colour, rgb
from tests.browser import Server

PIXEL = 0.02  # in the opening view's units


def empty(lab):
    lab.button("Clear").click()
    return lab.settle(0)


def test_the_first_screen_is_whole_and_asks_no_other_host(visit, server):
    asked = []

    def listen(page):
        page.on("request", lambda request: asked.append(request.url))
        page.on("websocket", lambda socket: asked.append(socket.url.replace("ws:", "http:")))

    lab = visit(before=listen).settle(200)
    for part in (".knn-map", ".knn-tally", ".knn-chart", ".knn-k", ".st-key-sections"):
        expect(lab.page.locator(part)).to_be_in_viewport(ratio=1)
    lab.pick("Data", "Palmer penguins").button("Share").click()
    expect(lab.button("Scene file")).to_be_visible()
    assert asked
    assert not [url for url in asked if not url.startswith((server.url, "data:", "blob:"))]


def test_click_drag_and_undo(visit):
    lab = empty(visit())
    lab.click(2.5, -1.25)
    assert lab.settle(1).points[0] == pytest.approx((2.5, -1.25), abs=PIXEL)
    x, y = lab.pixel(2.5, -1.25)
    painted = Image.open(io.BytesIO(lab.page.screenshot())).convert("RGB")
    for dx, dy in ((-2, -2), (-2, 2), (2, -2), (2, 2)):  # The query's ball and spoke darken it a little.
        assert painted.getpixel((x + dx, y + dy)) == pytest.approx(rgb(colour(0)), abs=50)
    assert lab.drag((2.5, -1.25), (-3, 3)).points[0] == pytest.approx((-3, 3), abs=PIXEL)
    assert lab.drag(lab.query, (1, 2)).query == pytest.approx([1, 2], abs=PIXEL)
    lab.page.keyboard.press("Control+z")
    lab.button("Undo").click()
    assert lab.settle().points[0] == pytest.approx((2.5, -1.25), abs=PIXEL)
    lab.button("Undo").click()
    lab.button("Undo").click()
    assert len(lab.settle(200).points) == 200


def test_spray_relabel_erase_and_pan(visit):
    lab = empty(visit())
    lab.button("Spray").click()
    sprayed = len(lab.drag((-3, 2), (3, 2)).points)
    assert sprayed > 20
    lab.button("Relabel").click()
    lab.page.keyboard.press("8")
    lab.drag((-3, 2), (0, 2))
    expect(lab.page.locator(".knn-tally")).to_contain_text("H")
    lab.button("Erase").click()
    assert 0 < len(lab.drag((-3, 2), (3, 2)).points) < sprayed
    lab.button("Pan").click()
    left = lab.view[0]
    assert lab.drag((0, 0), (2, 0)).view[0] == pytest.approx(left - 2, abs=PIXEL)


def test_zoom_survives_edits_and_the_map_follows_it(visit):
    lab = visit()
    lab.page.mouse.move(*lab.pixel(1, 1))
    lab.page.mouse.wheel(0, -300)
    lab.page.wait_for_timeout(200)
    zoomed = lab.settle().view
    assert zoomed[1] - zoomed[0] < 8
    lab.click(1, 1)
    assert lab.settle(201).pick("Distance", "Manhattan").view == pytest.approx(zoomed)
    image, frame = (lab.page.locator(f".knn-map .knn-layers{part}").bounding_box() for part in (" img", ""))
    assert image == pytest.approx(frame, abs=0.5)


def test_k_follows_the_slider_before_release_and_a_click_on_the_curve(visit):
    lab = visit()
    slider = lab.page.locator(".knn-k [type=range]").bounding_box()
    lab.page.mouse.move(slider["x"] + slider["width"] / 2, slider["y"] + 12)
    lab.page.mouse.down()
    lab.page.mouse.move(slider["x"] + slider["width"], slider["y"] + 12, steps=5)
    assert "200 nearest" in lab.settle().verdict or "tie" in lab.verdict
    assert lab.k == 200
    lab.page.mouse.up()
    tick = lab.page.locator(".knn-chart .xtick", has_text="5").first.bounding_box()
    lab.page.mouse.click(tick["x"] + tick["width"] / 2, tick["y"] - 40)
    assert lab.settle().k == 5


def test_touch_taps_drags_and_pinches(visit):
    lab = empty(visit(width=390, height=844, has_touch=True, is_mobile=True))
    session = lab.page.context.new_cdp_session(lab.page)

    def swipe(*paths):
        for kind, end in (("touchStart", 0), ("touchMove", 1)):
            fingers = [dict(zip("xy", path[end], strict=True), id=i) for i, path in enumerate(paths)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return lab.settle()

    lab.page.touchscreen.tap(*lab.pixel(3, 3))
    lab.settle(1)
    assert swipe([lab.pixel(3, 3), lab.pixel(-3, 2)]).points[0] == pytest.approx((-3, 2), abs=0.1)
    width = lab.view[1] - lab.view[0]
    swipe([lab.pixel(1, -3), lab.pixel(2, -3)], [lab.pixel(-1, -3), lab.pixel(-2, -3)])
    assert (lab.view[1] - lab.view[0], len(lab.points)) == (pytest.approx(width / 2, rel=0.05), 1)
    assert lab.page.evaluate("document.querySelector('.knn-lab').scrollWidth") <= 390


def test_the_main_job_by_keyboard_alone(visit):
    lab = visit()
    keys = lab.page.keyboard

    def tab_to(selector):
        for _ in range(80):
            keys.press("Tab")
            if lab.page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to(".knn-map")
    before = lab.query
    for key in ("Shift+ArrowRight", "Shift+ArrowRight", "4", "Enter"):
        keys.press(key)
    assert lab.settle(201).query[0] == pytest.approx(before[0] + 80 * PIXEL, rel=0.3)
    tab_to(".knn-k [type=range]")
    for _ in range(6):
        keys.press("ArrowLeft")
    expect(lab.page.locator(".knn-spoken[role=status]")).to_have_text("D wins: the nearest point is D.")
    tab_to("#knn-best")
    best = lab.page.locator("#knn-best").inner_text()
    keys.press("Enter")
    assert f"k = {lab.settle().k}:" in best


def test_a_key_moves_the_query_on_from_a_move_that_is_answered_but_not_drawn(visit):
    lab = visit()
    before = lab.query[0]
    lab.map.focus()
    lab.page.evaluate("() => { [window.waiting, window.usual] = [[], requestAnimationFrame]; }")
    lab.page.evaluate("() => { window.requestAnimationFrame = (draw) => waiting.push(draw); }")
    for _ in range(2):
        lab.page.keyboard.press("Shift+ArrowRight")
        lab.page.wait_for_timeout(500)
    lab.page.evaluate("() => { window.requestAnimationFrame = usual; waiting.forEach((draw) => usual(draw)); }")
    assert lab.settle().query[0] == pytest.approx(before + 80 * PIXEL, rel=0.3)


def burst(lab, meanwhile=lambda number: None):
    pixels = [lab.pixel(-4 + number / 3, 4.5) for number in range(25)]
    for number, pixel in enumerate(pixels):
        lab.page.mouse.click(*pixel)
        meanwhile(number)


def test_no_click_is_lost_while_controls_move(visit):
    lab = visit()
    labels = [lab.page.get_by_text(name, exact=True).element_handle() for name in ("By distance", "Equal")]
    burst(lab, lambda number: number % 3 or labels[number % 2].evaluate("(label) => label.click()"))
    assert len(set(lab.settle(225).points)) == 225


def test_no_click_is_lost_when_the_connection_drops(visit):
    track = "window.WebSocket = class extends WebSocket { constructor(...a) { super(...a); sockets.push(this); } }"
    lab = visit(before=lambda page: page.add_init_script("window.sockets = []; " + track))
    burst(lab, lambda number: number in (5, 15) and lab.page.evaluate("sockets.forEach((one) => one.close())"))
    assert len(set(lab.settle(225).points)) == 225


def test_a_reload_keeps_the_work_and_another_visitor_sees_none_of_it(visit):
    lab = visit().pick("Distance", "Chebyshev").set_k(12)
    lab.click(4, 4)
    points = lab.settle(201).points
    assert len(visit().points) == 200
    lab.page.reload()
    assert (lab.settle(201).points, lab.k) == (points, 12)
    expect(lab.page.get_by_role("combobox", name="Distance")).to_have_value("Chebyshev")


def test_a_click_just_before_a_reload_is_kept(visit):
    lab = visit()
    pixels = lab.pixel(4, 4), lab.pixel(-4, 4)
    for pixel in pixels:
        lab.page.mouse.click(*pixel)
    lab.page.reload()
    assert len(lab.settle().points) == 202


def test_keys_work_after_a_dropdown(visit):
    lab = visit()
    lab.pick("Distance", "Manhattan").page.keyboard.press("]")
    assert (lab.settle().k, len(lab.points)) == (8, 200)


def test_the_work_comes_back_after_the_server_restarts(visit):
    with Server() as server:
        lab = visit(url=server.url).pick("Distance", "Manhattan")
        lab.click(4, 4)
        lab.settle(201)
        server.stop()
        lab.click(-4, 4)
        server.start()
        lab.settle(202).click(4, -4)
        assert len(lab.settle(203).points) == 203
        expect(lab.page.get_by_role("combobox", name="Distance")).to_have_value("Manhattan")
