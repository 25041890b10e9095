"""The browser's own storage and Recent work, in real Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

from knn_lab.scene import saved
from knn_lab.scene.work import Work
from tests.browser import Lab, Server
from tests.scenes import drawn, generated
from tests.test_browser_lecture import upload
from tests.test_saved import FORMAT_1

DATABASE = """(name) => new Promise((resolve) => {
  const opening = indexedDB.open(name);
  opening.onupgradeneeded = () => opening.result.createObjectStore("tabs").createIndex("when", "when");
  opening.onsuccess = () => resolve(opening.result);
})"""


def put(page, database, shelf, records):
    """Each record with its key, or with None where the record holds its own."""
    script = f"""async ([name, shelf, records]) => {{
      const transaction = (await ({DATABASE})(name)).transaction(shelf, "readwrite");
      for (const [record, key] of records) transaction.objectStore(shelf).put(record, key ?? undefined);
      await new Promise((resolve) => (transaction.oncomplete = resolve));
    }}"""
    page.evaluate(script, [database, shelf, records])


def count(page, shelf):
    script = f"""async (shelf) => {{
      const request = (await ({DATABASE})("knn-lab-work")).transaction(shelf).objectStore(shelf).count();
      return new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    }}"""
    return page.evaluate(script, shelf)


def draw(lab, points):
    lab.button("Clear").click()
    for place in range(points):
        lab.settle(place).click(place - 4, 4)
    return lab.settle(points)


def new_tab(lab, before=lambda page: None):
    page = lab.page.context.new_page()
    before(page)
    page.goto(lab.page.url)
    return Lab(page).settle()


def reloaded(lab):
    lab.page.reload()
    return lab.settle()


def recent_work(lab):
    lab.button("Recent work").click()
    expect(lab.page.locator("#knn-recent")).to_be_visible()
    return lab.page.locator("#knn-recent li")


def details(rows):
    return [text.split(" · ")[1] for text in rows.locator("p").all_inner_texts()]


def test_a_drawing_outlasts_a_link_a_lesson_and_a_reload(visit):
    lab = draw(visit(), 3)
    points = lab.points
    lab.page.goto(f"{lab.page.url}?scene={saved.write_link(Work(generated('xor', size=50)))}")
    expect(lab.settle(50).page.locator(".knn-notice")).to_contain_text("“Drawing” is kept in Recent work")
    lab.page.goto(lab.page.url + "?lesson=2")
    lab.settle().button("Leave").click()
    rows = recent_work(reloaded(lab.settle(50)))
    assert details(rows) == ["3 points"]
    assert rows.locator("img").evaluate("(image) => image.naturalWidth") > 0
    rows.get_by_role("button", name="Open").click()
    assert lab.settle(3).points == points


def test_a_closed_tab_leaves_its_drawing_and_a_mere_load_is_not_the_latest(visit):
    first = draw(visit(), 1)
    draw(new_tab(first), 2).page.close()
    assert len(reloaded(first).points) == 1
    third = new_tab(first)
    assert (len(third.points), details(recent_work(third))) == (2, ["2 points", "1 point"])


def test_an_edit_in_another_tab_leaves_the_first_tabs_version(visit):
    first = draw(visit(), 3)
    second = new_tab(first)
    second.drag(second.points[0], (0, -3)).click(1, -3)
    first.page.close()
    assert details(recent_work(second.settle(4))) == ["4 points", "3 points"]


def test_typed_bit_strings_outlast_their_dialog(visit):
    lab = visit().pick("Data", "bit strings")
    box = lab.page.get_by_label("One string and its label")
    box.fill("11 A\n00 B")
    lab.page.wait_for_timeout(1500)  # Its report shows nowhere.
    lab.page.keyboard.press("Escape")
    expect(box).to_have_count(0)
    lab.pick("Data", "bit strings")
    expect(box).to_have_value("11 A\n00 B")


def test_clicks_count_however_long_the_server_is_down(visit):
    with Server() as server:
        lab = visit(url=server.url)
        lab.page.evaluate("""new MutationObserver(() => {
          window.wasWarned ||= document.body.textContent.includes('Connection error');
        }).observe(document.body, { childList: true, subtree: true })""")
        server.stop()
        lab.page.wait_for_function("window.wasWarned", timeout=60_000)
        expect(lab.page.get_by_text("Connection error")).to_have_count(0)
        lab.page.wait_for_timeout(1000)
        for x in (-2, 0, 2):
            lab.click(x, 4.6)
        server.start()
        assert len(lab.settle(203).points) == 203


def test_an_outage_is_announced_and_an_upgrade_reloads_the_page(visit):
    with Server() as server:
        lab = draw(visit(url=server.url), 2)
        lab.page.evaluate("window.knnLabFolder = 'an earlier release'")
        server.stop()
        expect(lab.page.locator(".knn-warning")).to_contain_text("not answering")
        with lab.page.expect_event("load", timeout=60_000):
            server.start()
        assert len(lab.settle(2).points) == 2


def test_a_duplicated_tab_goes_its_own_way(visit):
    lab = visit(f"?scene={saved.write_link(Work(generated('blobs', size=20_000)))}")
    lab.click(0, 0)
    key = lab.settle(20_001).page.evaluate("sessionStorage.knnLabTab")
    twin = new_tab(lab, lambda page: page.add_init_script(f"sessionStorage.knnLabTab ??= '{key}'"))
    lab.click(1, 1)
    lab.settle(20_002)
    twin.set_k(3)
    assert (reloaded(lab).settle(20_002).k, reloaded(twin).settle(20_001).k) == (7, 3)


def test_pieces_are_renamed_and_forgotten(visit):
    lab = draw(draw(draw(visit(), 1), 2), 3)
    rows = recent_work(lab)
    rows.first.get_by_label("Name").select_text()
    lab.page.keyboard.type("<b>Week 3</b>\n")
    rows.last.get_by_role("button", name="Forget").dblclick()
    expect(rows).to_have_count(3)
    lab.button("For good?").click()
    expect(rows).to_have_count(2)
    lab.button("Close").click()
    lab.click(0, 0)
    rows = recent_work(reloaded(lab.settle(4)))
    assert details(rows) == ["4 points", "2 points"]
    expect(rows.first.get_by_label("Name")).to_have_value("<b>Week 3</b>")
    lab.button("Forget all").click()
    lab.button("Forget all, for good?").click()
    expect(rows).to_have_count(0)
    assert [count(lab.settle(200).page, shelf) for shelf in ("pieces", "tabs", "data")] == [0, 1, 1]


def test_the_bound_is_announced_before_anything_is_dropped(visit):
    lab = visit()
    old = [{"key": str(i), "head": "", "name": f"Old {i}", "detail": "old", "when": i} for i in range(99)]
    old[0]["title"] = "Prized"
    put(lab.page, "knn-lab-work", "pieces", [(piece, None) for piece in old])
    expect(draw(lab, 1).page.locator(".knn-notice")).to_contain_text("Next to go: “Old 1”")
    assert count(lab.page, "pieces") == 100
    expect(draw(lab, 2).page.locator(".knn-notice")).to_contain_text("Next to go: “Old 2”")
    names = recent_work(lab).get_by_label("Name").evaluate_all("(boxes) => boxes.map((box) => box.value)")
    assert (len(names), names[-2:]) == (100, ["Old 2", "Prized"])


def test_cleared_storage_gives_a_warning_and_a_live_map(visit):
    lab = draw(visit(), 1)
    clearing = {"origin": lab.page.url.rstrip("/"), "storageTypes": "all"}
    lab.page.context.new_cdp_session(lab.page).send("Storage.clearDataForOrigin", clearing)
    lab.click(0, 0)
    expect(lab.settle(2).page.locator(".knn-warning")).to_contain_text("storage was cleared")
    assert len(reloaded(lab).points) == 2


def test_a_browser_without_storage_says_so_and_works(visit):
    refuse = "IDBFactory.prototype.open = () => { throw new DOMException('', 'SecurityError'); }"
    lab = draw(visit(before=lambda page: page.add_init_script(refuse)), 2)
    expect(lab.page.locator(".knn-warning")).to_contain_text("cannot keep your work")


def test_format_1_copies_open_whole(visit, server):
    def prepare(page):
        page.goto(server.url + "_stcore/health")
        other = FORMAT_1.replace('"Draft"', '"Other"')
        put(page, "knn-lab", "tabs", [({"text": FORMAT_1, "when": 2000}, "a"), ({"text": other, "when": 1000}, "b")])

    lab = visit(before=prepare)
    expect(lab.page.locator(".knn-lesson")).to_contain_text("Two metricsBackNext2 of 2")
    lab.button("Leave").click()
    assert lab.settle(2).points == [(0.5, 2), (1.5, -1)]
    names = recent_work(reloaded(lab)).get_by_label("Name").evaluate_all("(boxes) => boxes.map((box) => box.value)")
    assert sorted(names) == ["Draft", "Drawing", "Other", "Two metrics"]


@pytest.mark.parametrize(
    ("text", "attempts", "where"),
    [('{"knn_lab": 99}', 0, ".knn-message"), (saved.write(Work(drawn([(0, 0, 0)]))), 3, ".knn-warning")],
    ids=["unreadable", "never answered"],
)
def test_work_that_does_not_open_is_set_aside_once(visit, text, attempts, where):
    first = visit()
    record = {"key": "bad", "head": text, "when": 1, "used": 1, "upTo": 0, "attempts": attempts}
    put(first.page, "knn-lab-work", "tabs", [(record, None)])
    expect(new_tab(first).settle(200).page.locator(where)).to_contain_text("set aside in Recent work")
    lab = new_tab(first)
    expect(lab.page.locator(where)).to_be_hidden()
    expect(recent_work(lab)).to_have_count(1)
    with lab.page.expect_download() as download:
        lab.button("Save").click()
    assert download.value.path().read_text(encoding="utf-8") == text


def test_a_large_table_comes_back_after_a_reload_and_a_restart(visit, tmp_path):
    values = np.random.default_rng(0).random((30_000, 120))
    np.savetxt(tmp_path / "large.csv", np.c_[values, np.arange(30_000) % 2], "%.7g", ",")
    with Server() as server:
        lab = visit(url=server.url).pick("Data", "Your own table")
        lab.page.locator("[type=file]").set_input_files(tmp_path / "large.csv")
        lab.button("Use this table").click(timeout=90_000)
        shown = ".knn-map[data-points='30000']"
        lab.page.wait_for_selector(shown)
        expect(recent_work(lab)).to_contain_text(["30,000 points"], timeout=30_000)
        lab.page.reload()
        lab.page.wait_for_selector(shown)
        server.stop()
        lab.click(*lab.query)
        server.start()
        lab.page.wait_for_selector(".knn-map[data-points='30001']", timeout=90_000)


def test_a_scene_file_with_a_byte_order_mark_opens(visit):
    lab = visit()
    lab.button("Share").click()
    upload(lab, "\ufeff" + saved.write(Work(drawn([(0, 0, 0)]))), "scene.knn.json")
    assert lab.settle(1).points == [(0, 0)]


@pytest.mark.parametrize("path", ["index.html", "course/lab/"])
def test_the_lab_opens_at_other_paths_and_its_scripts_are_cached(visit, path):
    options = ["--server.baseUrlPath", path] if path.endswith("/") else []
    with Server(options=options) as server:
        lab = draw(visit(url=server.url + path), 1)
        scripts = "performance.getEntriesByType('resource').filter(({ name }) => name.includes('/knn-lab/'))"
        sizes = reloaded(lab).page.evaluate(scripts + ".map(({ transferSize }) => transferSize)")
        assert (len(sizes) > 5, max(sizes), len(lab.points)) == (True, 0, 1)
