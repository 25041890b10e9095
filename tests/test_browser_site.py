"""The static site in real Chromium, from a plain file server: the same lab, with the same answers."""

import html
import os
import random
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from knn_lab import lessons
from knn_lab.scene import saved
from knn_lab.scene.scene import change
from knn_lab.scene.work import Work
from tests.browser import PATIENCE, Lab
from tests.scenes import Visitor, drawn, finished, generated, own, uploaded
from tests.site import FileServer, knn_lab_site
from tests.test_browser_lecture import downloaded
from tests.test_cross_product import cases, scene_for
from tests.test_definition import CASES
from tests.test_questions import rested

COMPARED = ("lesson", "guess", "verdict", "vote", "chart", "message")
SHOWN = "(names) => names.map((name) => document.querySelector(`[data-part=${name}]`).shownHtml)"


def shown(lab):
    return dict(zip(COMPARED, lab.page.evaluate(SHOWN, COMPARED), strict=True))


def natively(parts):
    return {name: parts.get(f"html:{name}") or "" for name in COMPARED}


def open_file(lab, content, name="scene.knn.json"):
    file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    return lab.changed(lambda: lab.page.locator("[type=file]").set_input_files(file))


def test_every_lesson_reads_as_it_does_natively(visit, site):
    lab, native = visit("?lesson=1", site.url), Visitor({"lesson": "1"})
    for name in lessons.titles():
        for page in range(len(lessons.built_in(name).pages)):
            assert (native.lab.lesson, native.lab.stage.page) == (name, page)
            assert shown(lab.settle()) == natively(rested(native).parts), (name, page)
            lab.page.keyboard.press("PageDown")
            native.press("next")


def test_the_reference_cases(visit, site):
    lab = visit("", site.url)
    for number, case in enumerate(CASES):
        X, y, asked = np.array(case["X"], dtype=float), np.array(case["y"]), number % len(case["queries"])
        settings = {name: case[name] for name in ("k", "metric", "weights")}
        scene = change(own(X, y), query=case["queries"][asked], hidden=None, scale="none", **settings)
        found = shown(open_file(lab, saved.write(Work(scene))))
        assert found == natively(finished(scene)[1])
        assert found["verdict"].startswith(f"target = {case['predict'][asked]} wins")
        for correct in case["loo_correct"][case["k"] - 1 : case["k"]]:
            assert f"accuracy {correct / len(X):.1%}" in found["chart"]


def test_other_views_data_and_settings_give_what_they_do_natively(visit, site):
    """A browser's NumPy has 32-bit indices, and no SciPy beside it."""
    lab, dice = visit("", site.url), random.Random(int(os.environ.get("KNN_LAB_SEED", 0)))
    quick = [case for case in cases() if case["view"] != "more_data"]  # A lesson has that one.
    for case in dice.sample(quick, int(os.environ.get("KNN_LAB_SITE_CROSS", 40))):
        scene = scene_for(case)
        assert shown(open_file(lab, saved.write(Work(scene)))) == natively(finished(scene)[1]), case


def test_a_picture_comes_before_python_and_early_clicks_count(browser, site):
    page, held, asked = browser.new_page(viewport={"width": 1366, "height": 768}), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.route("**/worker.js", lambda route: held.append(route))
    page.goto(site.url)
    page.wait_for_selector(".knn-map[data-points='120']")
    lab = Lab(page)
    expect(page.locator("#knn-start")).to_contain_text("Starting Python")
    lab.click(4, 4)
    page.get_by_role("combobox", name="Distance").select_option("Manhattan")
    held[0].continue_()
    lab.settle(121)
    assert pytest.approx((4, 4), abs=0.03) in lab.points
    expect(page.get_by_role("combobox", name="Distance")).to_have_value("Manhattan")
    expect(page.locator("#knn-start")).to_be_hidden()
    assert [url for url in asked if not url.removeprefix("blob:").startswith((site.server.url, "data:"))] == []
    page.close()


def test_a_lesson_has_a_first_picture_too_and_a_figure_is_saved(browser, site):
    page, held = browser.new_page(), []
    page.route("**/worker.js", lambda route: held.append(route))
    page.goto(site.url + "?lesson=week-3")
    page.get_by_role("button", name="It falls").click()
    held[0].continue_()
    expect(Lab(page).settle().page.locator(".knn-outcome")).to_contain_text("You said It falls")
    page.get_by_role("button", name="Tools").click()
    page.get_by_role("button", name="Save a figure").click()
    assert "Palmer penguins, 342 training" in downloaded(Lab(page), "Save as SVG").read_text(encoding="utf-8")
    page.close()


def test_work_is_kept_and_travels_between_the_hosts(visit, site, server):
    lab = visit("", site.url)
    lab.click(4, 4)
    lab.settle(121).set_k(3).page.reload()
    lab.settle(121).button("Share").click()
    link = lab.page.get_by_role("textbox", name="A link").input_value()
    assert saved.read(downloaded(lab, "Save as a scene file").read_bytes()).scene.k == 3

    full = visit(link.removeprefix(site.url))
    assert (full.points, full.verdict) == (lab.points, lab.verdict)
    full.set_k(5).button("Share").click()
    full.page.get_by_label("Link to a published site").fill(site.url.rstrip("/"))
    full.page.keyboard.press("Enter")
    expect(full.page.get_by_role("group", name="The snippet")).to_contain_text(f'src="{site.url}?embed&amp;scene=')
    lab.page.goto(full.page.get_by_role("group", name="The link").locator("code").inner_text())
    assert (lab.settle(121).k, lab.verdict) == (5, full.verdict)
    lab.button("Recent work").click()
    expect(lab.page.locator("#knn-recent li")).to_have_count(2)


def test_a_lecturers_lesson_and_what_needs_the_full_lab(visit, site):
    lab = visit("?lesson=week-3", site.url)
    lab.button("It rises").click()
    expect(lab.page.locator(".knn-outcome")).to_contain_text("✓ Right")
    lab.button("Leave").click()
    lab.settle(120).button("Lessons").click()
    expect(lab.page.locator("#knn-lessons [data-part] button").first).to_have_text("Scaling, in brief")
    lab.page.keyboard.press("Escape")
    message = lab.page.locator(".knn-message")
    open_file(lab, saved.write(Work(generated("moons", size=50_000))))
    expect(message).to_contain_text("up to 20,000 points")
    open_file(lab, "a,b\n1,2\n", "table.csv")
    expect(message).to_contain_text("Reading a table needs the full lab")
    open_file(lab, saved.write(Work(uploaded("a,b,class\n1.5,2,P\n3,4.5,Q\n")))).button("Share").click()
    expect(lab.page.get_by_label("Put uploaded data")).to_be_visible()
    expect(lab.page.locator("[name=link]")).to_have_value("")


def test_it_works_offline_and_a_rebuilt_site_replaces_the_cached_one(visit, site, tmp_path):
    shutil.copytree(site.folder, folder := tmp_path / "lab")
    (folder / "CNAME").write_text("mine")
    cached = "async () => (await caches.keys()).join()"
    with FileServer(tmp_path) as server:
        lab = visit("", server.url + "lab/")
        lab.page.wait_for_function("() => navigator.serviceWorker.controller", timeout=PATIENCE)
        assert knn_lab_site(folder).returncode == 0
        [assets] = (path.name for path in folder.glob("lab-*"))
        lab.page.reload()
        expect(lab.settle().page.locator("#knn-lessons [data-part] button")).to_have_count(len(lessons.titles()))
        for _ in range(300):
            if (names := lab.page.evaluate(cached)).endswith(assets) and "," not in names:
                break
            lab.page.wait_for_timeout(100)
    lab.page.context.new_cdp_session(lab.page).send("Network.clearBrowserCache")
    lab.page.goto(server.url + "lab/?lesson=1")
    expect(lab.settle().page.locator(".knn-guess")).to_contain_text("Gentoo")
    assert (lab.page.evaluate(cached).split()[-1], (folder / "CNAME").read_text()) == (assets, "mine")


def test_frames_keep_apart_and_load_when_they_are_seen(browser, site):
    one, other = (saved.write_link(Work(drawn([(0, 0, 0), (1, 1, 1)][:count]))) for count in (1, 2))
    addresses = f"?embed&scene={one}", f"?embed&scene={other}", "?embed&lesson=11"
    first, second, far = (
        f'<iframe src="{html.escape(site.url + q)}" width=640 height=520></iframe>' for q in addresses
    )
    (site.folder.parent / "course.html").write_text(f'{first}{second}<div style="height:3000px"></div>{far}')
    page, workers = browser.new_page(viewport={"width": 1366, "height": 768}), []
    page.on("worker", lambda worker: workers.append(worker))
    for _ in range(2):  # A frame always opens as its author left it.
        workers.clear()
        page.goto(site.server.url + "course/course.html")
        frames = [Lab(frame.content_frame()) for frame in page.query_selector_all("iframe")]
        frames[0].settle(1).map.click(position={"x": 100, "y": 60})
        assert (len(frames[0].settle(2).points), len(frames[1].settle(2).points), len(workers)) == (2, 2, 2)
    expect(frames[0].page.get_by_role("link", name="Keep it")).not_to_have_attribute("href", f"{site.url}?scene={one}")
    page.locator("iframe").last.scroll_into_view_if_needed()
    expect(frames[2].settle().page.get_by_role("button", name="Back", exact=True)).to_be_disabled()
    expect(frames[2].page.get_by_role("button", name="Leave")).to_be_hidden()
    page.close()


def test_on_a_phone_the_settings_are_a_drawer_whose_closing_adds_no_point(visit, site):
    lab = visit("", site.url, width=390, height=740, has_touch=True, is_mobile=True)
    lab.button("Settings").tap()
    lab.changed(lab.button("By distance").tap).page.touchscreen.tap(360, 330)
    expect(lab.page.locator("#knn-panel")).to_be_hidden()
    assert (len(lab.settle().points), "weight" in lab.verdict) == (120, True)
    assert lab.page.evaluate("document.documentElement.scrollWidth") == 390
