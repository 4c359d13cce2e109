"""The page of `weft view`, used in Chromium."""

import pytest
from page_driver import Page
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.wait import WebDriverWait
from test_text import NAMES, SHOWN
from trace_writer import Writer, echo_server

import weft
from weft import page as page_module
from weft.analysis.spans import State
from weft.text import duration


@pytest.fixture
def view(chromium, weft_command, tmp_path):
    def open_page(trace, *arguments):
        weft_command("view", trace, "-o", tmp_path / "page.html", *arguments)
        return Page.open(chromium, tmp_path / "page.html")
    yield open_page
    assert chromium.get_log("browser") == []
    assert chromium.execute_script("return performance.getEntriesByType('resource')") == []


def test_arrow_keys_step_while_the_panel_follows(view, echo):
    page = view(echo)
    page.press(Keys.RIGHT * 17, Keys.LEFT)
    assert page["sentence"].text == (
        "fd 5 is ready, so idle wakes alice #2, which joins the run queue")
    assert [page[id].text for id in ("running", "run-queue", "descriptors", "waiters", "gdb")] == [
        "idle", "alice #2", "bob #3 read fd 6", "main #1 join #2", "weft break-switch 4"]
    page.press(Keys.END, Keys.PAGE_UP)
    assert page["sentence"].text.startswith("switch 13:") and page["zombies"].text == "alice #2"


def test_the_panel_agrees_with_the_analysis_on_a_real_program(view, programs, tmp_path):
    trace, _ = programs.trace("random_program", 3, clock="virtual")
    process = weft.load(trace).processes[0]
    shown = view(trace, "--from", "200", "--to", "700").run("""
        const lanes = (id) => [...byId(id).children].map((item) => item.firstChild.textContent);
        const panels = [];
        for (let event = model.seek(0, 1); event !== null; event = model.seek(event + 1, 1)) {
          goTo(event);
          panels.push([event, ...["run-queue", "sleepers", "descriptors", "zombies"].map(lanes)]);
        }
        return panels;""")
    assert all(any(panel[column] for panel in shown) for column in range(1, 5))
    for event, *lists in shown:
        queues = process.queues_at(200 + event)
        assert lists == [list(map(process.label, threads)) for threads in (
            queues.run_queue, [thread for thread, _ in queues.sleepers],
            sum(queues.descriptors.values(), []), queues.zombies)], event


def test_times_read_as_they_do_everywhere_else(view, echo):
    cases = [(sign * (leading * 10**power + last), digits) for leading in (0, 1125, 1135, 9995)
             for power in range(0, 10) for last in (0, 1) for sign in (1, -1) for digits in (3, 7)]
    shown = view(echo).run("return arguments[0].map((each) => duration(...each))", cases)
    assert shown == [duration(*case) for case in cases]


def test_a_span_gives_its_reason_its_line_and_its_waker(view, programs):
    trace, _ = programs.trace("faults", "healthy", clock="virtual")
    process = weft.load(trace).processes[0]
    wait = process.spans[process.spans.state == State.JOIN]
    page = view(trace)
    page.pointer(wait.start[0] + 1, process.threads.tolist().index(1)).click().perform()
    assert page["span-text"].text.startswith(
        f"main #1 waits: join #2, at {programs.line('faults', 'healthy join')}")
    page["jump"].click()
    assert page["sentence"].text.startswith("producer #2 wakes main #1")
    assert page["span-text"].text.startswith("producer #2: running")


def test_zoom_pan_and_search(view, echo):
    page = view(echo)

    def state():
        return page.run("timeline.draw(); return [timeline.from, timeline.range,"
                        "                         timeline.canvas.toDataURL()]")

    start, whole, picture = state()
    ActionChains(page.driver).scroll_from_origin(
        ScrollOrigin.from_element(page["timeline"]), 0, -300).perform()
    WebDriverWait(page.driver, 20, 0.02).until(lambda _: state()[1] < whole / 2)
    zoomed = state()
    page.pointer(25, 1).click_and_hold().move_by_offset(-50, 0).move_by_offset(-50, 0).release() \
        .perform()
    assert state()[0] > zoomed[0] > start and picture != zoomed[2] != state()[2]
    page.press("0")
    assert state() == [start, whole, picture]

    page.press("/", 'marks "BOB', Keys.ENTER, Keys.ENTER)
    assert (page["matches"].text, page["sentence"].text) == ("2 of 2", 'bob #3 marks "bob"')
    page.press(Keys.ENTER)
    assert page["matches"].text == "1 of 2"


def test_with_many_threads_the_cursors_lane_comes_into_view(view, tmp_path):
    page = view(echo_server([f"c{n}" for n in range(300)], rounds=1).save(tmp_path / "t"))
    page.press("/", 'marks "c250"', Keys.ENTER, Keys.ESCAPE)
    page.run("timeline.draw()")
    page.pointer("timeline.cursor", 252).click().perform()
    assert page["span-text"].text.startswith("c250 #252: running")
    page.press("w")
    assert page["sentence"].text.startswith("fd 255 is ready, so idle wakes c250 #252")


def test_names_stay_text_and_each_process_can_be_shown(view, tmp_path):
    trace = echo_server().save(tmp_path / "t", siblings=1)
    echo_server(NAMES, rounds=1).save(tmp_path / "t.1")
    page = view(trace, "--title", "</title><b>$data")
    page.choose_process(1)
    page.press(Keys.PAGE_DOWN, Keys.LEFT)
    assert page["run-queue"].text.splitlines() == [f"{n} #{id}" for id, n in enumerate(SHOWN, 2)]
    assert page["title"].text == page.driver.title == "</title><b>$data"
    assert page.run("return document.scripts.length") == 2


def test_past_its_limit_it_suggests_a_window_that_works(weft_command, tmp_path, monkeypatch):
    monkeypatch.setattr(page_module, "MOST_EVENTS", 100)
    trace = Writer()
    for _ in range(200):
        trace.switch(1)
    trace.save(tmp_path / "t.1")
    for siblings in (0, 1):
        command = ["view", trace.save(tmp_path / "t", siblings=siblings), "-o", tmp_path / "p.html"]
        error = weft_command(*command, status=1).err
        assert "holds up to 100 events" in error
        weft_command(*command, *error.partition("such as")[2].split())
