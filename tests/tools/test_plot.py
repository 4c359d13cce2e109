"""What the pictures show."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
import scenes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text
from trace_writer import (COPY_IN, COPY_OUT, EXIT, MARK, MS, NAME, Writer, echo_server)

import weft
from weft import plot, style
from weft.analysis.stacks import tenancies
from weft.analysis.stats import occupancy


@pytest.fixture
def words(weft_command, tmp_path):
    """The text in the picture of a trace."""
    def draw(trace, *arguments):
        weft_command("plot", trace, "-o", tmp_path / "p.svg", *arguments)
        root = ElementTree.parse(tmp_path / "p.svg").getroot()
        return [text.text for text in root.iter("{http://www.w3.org/2000/svg}text")]
    return draw


def shapes(ax, label):
    """The corners of everything drawn under one legend entry."""
    drawn, = (collection for collection in ax.collections if collection.get_label() == label)
    return [path.vertices for path in drawn.get_paths()]


def test_each_format_is_written_the_same_twice(weft_command, echo, tmp_path):
    for suffix, magic in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
        paths = [tmp_path / "new folder" / f"{name}.{suffix}" for name in "ab"]
        for path in paths:
            weft_command("plot", echo, "-o", path, "--to", "8")
        assert paths[0].read_bytes().startswith(magic)
        assert paths[0].read_bytes() == paths[1].read_bytes()


def test_an_svg_is_small_and_keeps_its_hatching(weft_command, echo, tmp_path):
    weft_command("plot", echo, "-o", tmp_path / "p.svg")
    assert (tmp_path / "p.svg").stat().st_size < 12_500
    patterns = ElementTree.parse(tmp_path / "p.svg").iterfind("{*}pattern")
    tiles = {pattern[0].get("style"): pattern[1].get("d") for pattern in patterns}
    for look in style.LOOKS:
        if look.label in ("waits to join", "waits for I/O", style.IN_THE_OS.label):
            assert tiles[f"fill:{look.colour};"] == style.HATCH_TILES[look.hatch[0]]


def test_an_svg_has_each_shape_where_it_was_drawn(tmp_path):
    sheet = Figure((2, 1))
    ax = sheet.add_axes((0, 0, 1, 1), xlim=(0, 144), ylim=(72, 0))  # In points, downwards.
    ax.set_axis_off()
    ax.bar(10, 20, 30, 40, align="edge")
    ax.plot([50, 60, 60], [10, 5, 30])
    plot.save(sheet, tmp_path / "p.svg")
    paths = ElementTree.parse(tmp_path / "p.svg").iterfind("{*}g/{*}path")
    assert [path.get("d") for path in paths] == ["M100 400h300v200h-300z", "M500 100l100-50v250"]


def test_a_request_can_be_followed_from_epoll_to_its_thread(echo):
    ax = Figure((12, 4)).subplots()
    plot.timeline(ax, weft.load(echo).select()[0], "events")
    lane = {label.get_text(): y for label, y in zip(ax.get_yticklabels(), ax.get_yticks())}
    assert lane["main #1"] - lane["idle"] > lane["alice #2"] - lane["main #1"]

    def bars(label, thread):
        return [(box[:, 0].min(), box[:, 0].max()) for box in shapes(ax, label)
                if box[:, 1].min() < lane[thread] < box[:, 1].max()]

    assert (14, 15) in bars(style.IN_THE_OS.label, "idle")
    (x, tail), (_, head) = shapes(ax, "wakes")[0]
    assert (x, tail) == (16, lane["idle"]) and abs(head - lane["alice #2"]) < 0.5
    assert (10, 16) in bars("waits for I/O", "alice #2")
    assert (16, 17) in bars(style.RUNNABLE.label, "alice #2")
    assert (17, 21) in bars("running", "alice #2")
    assert {"fd 5 ready", "epoll, 2 ms", "alice", "4"} <= {text.get_text() for text in ax.texts}


def test_microsecond_runs_stay_visible_between_millisecond_waits(echo, tmp_path):
    selections = weft.load(echo).select()
    assert plot.choose_axis(selections) == "events"
    ax = Figure((12, 4)).subplots()
    plot.timeline(ax, selections[0], "time")
    assert min(np.ptp(ax.transData.transform(box)[:, 0]) for box in shapes(ax, "running")) > 1.5

    for virtual, axis in ((False, "time"), (True, "events")):
        slow = echo_server(step=MS).save(tmp_path / "slow", virtual=virtual)
        assert plot.choose_axis(weft.load(slow).select()) == axis


def test_a_window_threads_and_processes_can_be_chosen(words, tmp_path):
    path = echo_server().save(tmp_path / "t", siblings=1)
    echo_server(["carol", "dave"]).save(tmp_path / "t.1")
    assert {"alice #2", "carol #2"} <= set(words(path))
    chosen = words(path, "--processes", "1", "--threads", "d*,0", "--from", "3ms", "--to", "5ms")
    assert {"dave #3", "idle", "1 thread, 2 switches in 2 ms"} <= set(chosen)
    assert not {"alice #2", "carol #2"} & set(chosen)
    assert any(text.startswith("process 1,") for text in words(path, "--kind", "processes"))


def test_a_program_with_no_scheduler_has_no_run_queue(words, tmp_path):
    trace = Writer(census=False).text(NAME, "ping", 1).text(NAME, "pong", 2)
    text = words(trace.text(MARK, "hello").switch(2).switch(1).save(tmp_path / "t"))
    assert {"ping #1", "pong #2", "hello", "switched out"} <= set(text) and "run queue" not in text


@pytest.mark.parametrize("kind", ["timeline", "states"])
def test_many_threads_are_grouped_by_name_and_it_says_so(words, tmp_path, kind):
    names = [f"client {n}" for n in range(900)] + [f"worker{n}" for n in range(99)] + ["log"]
    text = words(echo_server(names, rounds=1).save(tmp_path / "t"), "--kind", kind)
    assert {"client #2–151", "worker #902–1000", "99 threads", "log #1001"} <= set(text)
    assert any(line.startswith("Aggregated: ") for line in text)


def test_aggregation_is_exact():
    chance = np.random.default_rng(1)
    start = chance.integers(0, 600, 300)
    stop, key = np.minimum(start + chance.integers(0, 90, 300), 600), chance.integers(0, 3, 300)
    covered = np.zeros((3, 600))
    for row, left, right in zip(key, start, stop):
        covered[row, left:right] += 1
    assert np.allclose(occupancy([(key, start, stop)], 3, (0, 600), 40),
                       covered.reshape(3, 40, 15).mean(axis=2))


def test_the_latency_picture_gives_percentiles(words, echo):
    assert {"p50 100 ns", "max 200 ns"} <= set(words(echo, "--kind", "latency"))


def test_shared_stacks_show_occupants_and_bytes(words, echo, tmp_path):
    trace = Writer().create(2, "a", flags=2).create(3, "b", flags=2)
    trace.add(COPY_IN, 2, a=0x7000).switch(2).add(COPY_OUT, 2, a=0x7000, b=300)
    trace.add(COPY_IN, 3, a=0x7000).switch(3).add(EXIT).switch(1)
    path = trace.add(COPY_IN, 2, a=0x7000, b=300).switch(2).save(tmp_path / "t")
    stays = tenancies(weft.load(path).processes[0])
    assert list(zip(stays.thread, stays.start, stays.stop)) == [(2, 6, 8), (3, 9, 11), (2, 13, 15)]
    assert {"stack 1", "a #2", "b #3", "copied out: 300 bytes"} <= set(
        words(path, "--kind", "stacks"))
    assert "No shared stack is in use." in words(echo, "--kind", "stacks")


def test_any_two_states_differ_without_colour():
    def grey(look):
        return np.dot(to_rgb(look.colour), (0.299, 0.587, 0.114))

    for one, other in combinations(style.LOOKS, 2):
        assert one.hatch[:1] != other.hatch[:1] or abs(grey(one) - grey(other)) > 0.2 \
            or max(one.height, other.height) > 3 * min(one.height, other.height), (one, other)


def drawn_boxes(sheet, texts):
    renderer = FigureCanvasAgg(sheet).get_renderer()
    sheet.draw(renderer)
    return [(text, text.get_window_extent(renderer)) for text in texts()
            if text.get_visible() and text.get_text()]


@pytest.mark.parametrize("kind", plot.KINDS)
def test_a_slide_has_large_type_that_stays_on_it(tmp_path, kind):
    crowd = echo_server([f"client {n}" for n in range(30)], rounds=1).save(tmp_path / "crowd")
    for trace in (scenes.save(scenes.scheduled_jobs(), tmp_path / "jobs"), crowd):
        sheet = plot.figure(weft.load(trace).select(), kind, notes=["a note"], slide=True)
        assert sheet.get_figwidth() / sheet.get_figheight() == pytest.approx(16 / 9)
        assert min(text.get_fontsize() for text, _ in drawn_boxes(
            sheet, lambda: sheet.findobj(Text))) >= 16
        for text, box in drawn_boxes(sheet, lambda: [*sheet.texts, *sheet.axes[0].texts, *(
                text for legend in sheet.legends for text in legend.texts)]):
            assert sheet.bbox.contains(*box.min) and sheet.bbox.contains(*box.max), text


def test_a_picture_too_tall_for_a_slide_says_so(weft_command, tmp_path):
    for name in ("t", "t.1", "t.2"):
        echo_server(list("abcdef"), rounds=1).save(tmp_path / name, siblings=2)
    command = ["plot", tmp_path / "t", "--slide", "-o", tmp_path / "p.svg"]
    assert "taller than a slide" in weft_command(*command).err
    assert not weft_command(*command, "--processes", "1").err


@pytest.mark.parametrize("slide", [False, True])
def test_no_arrow_crosses_a_label(programs, echo, slide):
    for trace in (echo, programs.trace("faults", "healthy", clock="virtual")[0]):
        sheet = plot.figure(weft.load(trace).select(), slide=slide)
        ax = sheet.axes[0]
        labels = drawn_boxes(sheet, lambda: ax.texts)
        assert any(text.get_text().startswith("join") for text, _ in labels)
        for (x, one), (_, other) in map(ax.transData.transform, shapes(ax, "wakes")):
            assert not [text for text, box in labels if box.x0 < x < box.x1
                        and box.y0 < max(one, other) and min(one, other) < box.y1]


def test_work_is_drawn_against_time_with_its_preemptions(tmp_path):
    sheet = plot.figure(weft.load(scenes.save(scenes.scheduled_jobs(), tmp_path / "t")).select())
    marks = {line.get_label(): line.get_xdata().tolist() for line in sheet.axes[0].lines}
    assert marks["preempted: slice ended"] == [10 * MS, 20 * MS]
    assert marks["preempted: less urgent"] == [25 * MS]
    assert {"8 ms", "15 ms", "20 ms"} <= {text.get_text() for text in sheet.axes[0].texts}
    assert sheet.texts[1].get_text().startswith("Policy priority: 4 threads, 10 switches, 3 pre")


@pytest.mark.parametrize("command, name, ending", [
    ("plot", "p.html", ".png, .svg or .pdf"), ("plot", "p", ".png, .svg or .pdf"),
    ("view", "p.png", ".html"), ("export", "p.html", ".json")])
def test_an_output_of_the_wrong_kind_is_refused(weft_command, echo, command, name, ending):
    error = weft_command(command, echo, "-o", echo.with_name(name), status=1).err
    assert error.endswith(f"end its name in {ending}\n") and not echo.with_name(name).exists()


def test_holds_and_a_deadlock_are_drawn(tmp_path):
    selections = weft.load(scenes.save(scenes.deadlock(), tmp_path / "t")).select()
    ax = plot.figure(selections, axis="time").axes[0]
    end = ax.get_xlim()[1]
    assert [(line[0, 0], line[-1, 0]) for line in shapes(ax, "holds a lock")] == [
        (0, 3 * MS), (3 * MS, end), (0, end)]
    assert [(box[:, 0].min(), box[:, 0].max()) for box in shapes(ax, "waits for a mutex")] == [
        (3 * MS, end), (5 * MS, end)]
    assert {"holds mutex 1, 3 ms", "holds mutex 2", "deadlock"} <= {t.get_text() for t in ax.texts}


@pytest.mark.parametrize("processes", [1, 2])
def test_a_deadlock_is_drawn_though_another_thread_goes_on(tmp_path, processes):
    trace = scenes.deadlock_beside_a_ticker()
    path = trace.save(tmp_path / "t", siblings=processes - 1, virtual=True, version=2)
    if processes > 1:
        echo_server().save(tmp_path / "t.1", virtual=True, version=2)
    ax, *others = plot.figure(weft.load(path).select(), axis="time").axes
    end = ax.get_xlim()[1]
    assert "deadlock" in {text.get_text() for text in ax.texts}
    for wait, endless in (("waits for a mutex", 2), ("waits to join", 1), ("sleeps", 0)):
        assert sum(box[:, 0].max() == end for box in shapes(ax, wait)) == endless
    assert all(other.get_xlim()[1] == end for other in others)


@pytest.mark.parametrize("kind", ["timeline", "processes"])
def test_an_aggregated_picture_tells_of_a_deadlock(words, tmp_path, kind):
    path = scenes.save(scenes.deadlock_beside_a_ticker(bystanders=60), tmp_path / "t")
    assert "ends in a deadlock: 63 threads" in " ".join(words(path, "--kind", kind))


def test_a_hog_gets_the_time_axis_and_its_victim_is_overdue(tmp_path):
    run = weft.load(scenes.hog().save(tmp_path / "t", version=2))
    assert plot.choose_axis(run.select(stop="390ms")) == "events"
    ax = plot.figure(run.select()).axes[0]
    assert {"800 ms", "sleep, 800 ms, 780 ms overdue"} <= {text.get_text() for text in ax.texts}
    box, = shapes(ax, "overdue")
    assert (box[:, 0].min(), box[:, 0].max()) == pytest.approx((420 * MS, 1200 * MS), abs=MS)


def test_a_lost_update_shows_its_loads_and_stores_and_no_others(words, tmp_path):
    text = words(scenes.save(scenes.lost_update(), tmp_path / "t"))
    assert sorted(each for each in text if each.startswith("memory")) == [
        "memory 1 = 1", "memory 1 = 1", "memory 1 → 0", "memory 1 → 0"]
    assert "preempted by the schedule" in text
