"""The page of `weft view`, used in Chromium, and in part in Firefox too."""

import subprocess

import pytest
import scenes
from browser import open_framed
from page_driver import Page
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.wait import WebDriverWait
from test_text import NAMES, SHOWN
from trace_writer import JOIN, POLL_BEGIN, READ, echo_server

import weft
from weft import page as page_module
from weft import plot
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


@pytest.fixture
def either(each_browser, weft_command, tmp_path):
    def open_page(trace):
        weft_command("view", trace, "-o", tmp_path / "page.html")
        return Page.open(each_browser, tmp_path / "page.html")
    yield open_page
    assert each_browser.name == "firefox" or each_browser.get_log("browser") == []


def test_arrow_keys_step_while_the_panel_follows(view, echo):
    page = view(echo)
    assert page["sentence"].text.startswith("main #1 creates")
    page.press(Keys.HOME, Keys.RIGHT * 17, Keys.LEFT)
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
    page.press("x++++", "/", 'marks "c250"', Keys.ENTER, Keys.ESCAPE)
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


def test_a_long_trace_shows_the_events_round_its_finding(view, tmp_path, monkeypatch):
    monkeypatch.setattr(page_module, "MOST_EVENTS", 40)
    trace = scenes.stall().save(tmp_path / "t")
    page = view(trace)
    assert "the timeline holds 40" in page["notes"].text and page.run("return model.length") == 40
    assert "2 s" in page["summary"].text and "2.02 s" in page["span-text"].text
    page.press("g", "3", Keys.ENTER)
    page = view(trace, *page["sentence"].text.partition("weft view")[2].split())
    page.press("g", "3", Keys.ENTER)
    assert page["sentence"].text == '#2 is named "ticker"'
    page.press("g", "9999", Keys.ENTER)
    assert page["sentence"].text.startswith("There is no such event")


def test_who_is_stuck_is_answered_by_keyboard_alone(either, tmp_path):
    page = either(scenes.save(scenes.deadlock(bystanders=60), tmp_path / "t"))
    assert page["summary"].text.startswith("deadlock: 2 threads")
    assert page["verdict"].text.startswith("Deadlock:") and "nobody" in page["running"].text
    assert page.lines("locks") == ["mutex 1 by ann #2, for 2 ms so far",
                                   "mutex 2 by bob #63, for 5 ms so far"]
    assert {"ann #2", "bob #63", "deadlock"} <= set(page.written())
    assert any("ann #2 mutex 2" in line and "held by bob #63" in line
               for line in page.lines("waiting"))
    if page["span-text"].text.startswith("bob"):
        page.press("h")
    assert page["span-text"].text.startswith("ann #2 waits: mutex 2, held by bob #63, for 2 ms")
    page.press("h")
    assert page["span-text"].text.startswith("bob #63 waits: mutex 1, held by ann #2")
    page.press("[[[")
    assert page["span-text"].text == "bob #63 waits: sleep, for 5 ms."
    page.press("w")
    assert page["sentence"].text.startswith("a deadline has passed, so idle wakes bob #63")


def test_h_goes_to_the_last_run_of_a_holder_that_has_ended(view, programs):
    page = view(programs.trace("faults", "abandoned", clock="virtual")[0])
    assert "held by holder #2 (ended)" in page["span-text"].text
    page.press("h")
    assert page["span-text"].text.startswith("holder #2: running")


def test_a_wait_that_nothing_has_answered_is_pointed_out(view, programs):
    page = view(programs.trace("faults", "unused-pool", clock="virtual")[0])
    assert "No living thread has ever woken waiter #2 and 2 more" in page["summary"].text
    assert "never woken by a signal" in page["waiting"].text


def test_a_line_of_the_standard_library_gets_the_reports_hint(view, programs):
    page = view(programs.trace("faults_O0", "called-by-std", fails=True)[0])
    assert "WEFT_WRAPPERS='std::*'" in page["notes"].text


def test_why_it_stalled_is_answered_by_keyboard_alone(either, tmp_path):
    page = either(scenes.stall().save(tmp_path / "t"))
    assert "2 s" in page["summary"].text
    page.press(Keys.HOME, Keys.ESCAPE, "x0")
    for _ in range(60):
        page.press(Keys.TAB)
        if "timer was late" in page.run("return document.activeElement.closest('li')?.textContent"
                                        " ?? ''"):
            break
    page.press(Keys.ENTER)
    assert page["span-text"].text == "ticker #2 waits: sleep, for 2.02 s, of which 2 s overdue."
    assert "sleep, 2.02 s, 2 s overdue" in page.written()
    page.press(Keys.LEFT, Keys.LEFT)
    assert page.lines("running") == ["nobody the idle thread is in OS sleep"]


def test_up_and_down_choose_a_span_and_the_address_keeps_the_place(either, echo, tmp_path):
    page = either(echo)
    page.press("g", "16", Keys.ENTER, Keys.DOWN, Keys.DOWN, "+")
    place = "return [byId('event').value, byId('span-text').textContent, timeline.range | 0]"
    before = page.run(place)
    assert before[0] == "16" and before[1].startswith("bob #3 waits: read fd 6")
    WebDriverWait(page.driver, 20, 0.02).until(lambda _: page.run(
        "return location.hash.endsWith(`range=${Math.round(timeline.range)}`)"
        "  && location.hash.includes('thread=3')"))
    page.driver.refresh()
    assert Page.loaded(page.driver).run(place) == pytest.approx(before, abs=1)
    page.press(Keys.UP)
    assert page["span-text"].text.startswith("alice #2: runnable")
    for address, event in (("#17", "17"), ("#event=x&thread=99&axis=1&range=-4&process=7", "2")):
        page.run("location.hash = arguments[0]", address)
        WebDriverWait(page.driver, 20, 0.02).until(lambda _: page.run(place)[0] == event)


@pytest.mark.parametrize("width, height, scheme", [(1280, 720, "light"), (390, 800, "dark")])
def test_it_fits_a_projector_and_a_phone(each_browser, weft_command, tmp_path, width, height,
                                         scheme):
    trace = scenes.save(scenes.deadlock(["a name " + "that goes on " * 9, "bob"]), tmp_path / "t")
    weft_command("view", trace, "-o", tmp_path / "page.html")
    open_framed(each_browser, tmp_path / "page.html", width, height, scheme)
    page = Page.loaded(each_browser)
    seen = page.run("""
        const root = document.documentElement;
        timeline.draw();
        return {lanes: timeline.width - timeline.gutter, high: root.scrollHeight,
                sideways: root.scrollWidth > root.clientWidth,
                paper: timeline.pen.getImageData(1, 1, 1, 1).data[0]};""")
    assert page.run("""
        const box = byId(innerWidth < 700 ? "headline" : "summary").getBoundingClientRect();
        return box.height > 0 && box.bottom < innerHeight;""")
    assert seen["lanes"] > width / 2 and not seen["sideways"]
    assert (seen["paper"] > 127) == (scheme == "light")
    assert width < height or seen["high"] == height
    (name, (left, _)), = (each for each in page.written().items() if each[0].endswith("… #2"))
    assert name.startswith("a name") and left >= 0


def test_the_panel_shows_both_locks_of_a_deadlock_whole(chromium, weft_command, tmp_path):
    scene = scenes.deadlock_beside_a_ticker(names=["transfer_money.cpp:19"] * 2, bystanders=9)
    weft_command("view", scenes.save(scene, tmp_path / "t"), "-o", tmp_path / "page.html")
    open_framed(chromium, tmp_path / "page.html", 1280, 800, "light")
    assert Page.loaded(chromium).run("""
        const list = byId("locks"), bottom = (node) => node.getBoundingClientRect().bottom;
        return [list, list.parentNode].map((box) => bottom(list.children[1]) <= bottom(box));
        """) == [True, True]


@pytest.mark.parametrize("scene, virtual, axis", [
    (scenes.hog, False, "time"), (scenes.hog, True, "events"), (scenes.deadlock, False, "events"),
    (lambda: echo_server([f"c{n}" for n in range(60)]), False, "time")])
def test_it_opens_on_the_axis_of_the_plot(view, tmp_path, scene, virtual, axis):
    trace = scene().save(tmp_path / "t", virtual=virtual, version=2)
    assert view(trace).run("return timeline.axis") == axis
    assert plot.choose_axis(weft.load(trace).select()) == axis


def test_an_overdue_wait_is_red_from_its_deadline(view, tmp_path):
    page = view(scenes.hog().save(tmp_path / "t", version=2))
    early, late = page.run("""
        timeline.fit();
        timeline.draw();
        const {data} = timeline.pen.getImageData(timeline.gutter, timeline.y(2), timeline.width, 1);
        return [410e6, 500e6].map((time) => 4 * Math.round(time * timeline.scale))
          .map((red) => [data[red], data[red + 1]]);""")
    assert abs(early[0] - early[1]) < 20 and late[0] - late[1] > 60
    assert "overdue" in page.lines("legend")
    assert page.run("return [...byId('longest').querySelectorAll('h3')].map((e) => e.textContent)"
                    ) == ["join", "late timer", "run queue"]


def test_with_no_finding_a_killed_program_opens_on_who_waits(view, tmp_path):
    trace = echo_server().create(4, "reader").park(JOIN, 4, to=4).park(READ, 9, to=0)
    page = view(trace.add(POLL_BEGIN, detail=1, a=2**64 - 1).save(tmp_path / "t"))
    assert page["summary"].text.startswith("No findings") and "reader #4" in page["waiting"].text
    assert page["verdict"].text.startswith("The program was killed")


def test_a_thread_that_has_just_blocked_is_on_one_list(view, echo):
    page = view(echo)
    page.press("/", "main #1 waits", Keys.ENTER)
    assert page.lines("waiters") == ["main #1 join #2"]
    assert page.lines("running") == ["nobody main #1 is switching away"]


def test_the_policy_and_its_preemptions_are_shown(view, tmp_path):
    page = view(scenes.save(scenes.scheduled_jobs(), tmp_path / "t"))
    assert page["policy"].text == "policy priority, next first"
    assert {"preempted: slice ended", "preempted: less urgent"} <= set(page.lines("legend"))
    assert page.run("return timeline.axis") == "time" and "15 ms" in page.written()


def test_the_run_queue_is_in_the_order_in_which_the_kernel_takes_it(view, programs):
    subprocess.run([programs.binary("random_program"), "3"], check=True, capture_output=True,
                   env=programs.environment("virtual") | {"WEFT_POLICY": "random"})
    turns = view(programs.path).run("""
        const turns = [];
        for (let event = 1; (event = model.seek(event + 1, 1, "switchNumber")) !== null;) {
          goTo(model.nearest(event - 1));
          const queue = [...byId("run-queue").children].map((item) => item.firstChild.textContent);
          const next = model.events.running[event];
          if (model.spans.state[model.spanAt(next, event - 1)] === model.states.RUNNABLE) {
            turns.push([queue.indexOf(model.labels[next]), queue.length]);
          }
        }
        return turns;""")
    assert sum(length > 1 for _, length in turns) >= 5 and not any(place for place, _ in turns)


def test_the_view_follows_the_thread_that_starts_to_run(view, tmp_path):
    page = view(echo_server([f"c{n}" for n in range(300)], rounds=1).save(tmp_path / "t"))
    page.press("/", "idle hands the processor to c250", Keys.ENTER)
    assert "c250 #252" in page.written()


@pytest.mark.parametrize("version, line", [(2, "weft break-switch 1 child 2.1"), (1, "")])
def test_the_gdb_line_names_a_forked_child_or_is_left_out(view, tmp_path, version, line):
    trace = echo_server().save(tmp_path / "t", siblings=1, version=version)
    child = echo_server().save(tmp_path / "t.1", version=version)
    data = child.read_bytes()
    child.write_bytes(data[:56] + (0x20001 * (version > 1)).to_bytes(8, "little") + data[64:])
    page = view(trace)
    page.choose_process(1)
    assert page["gdb"].text == line
