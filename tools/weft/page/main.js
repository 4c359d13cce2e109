/* global DARK, Model, Timeline, byId, figure, firstWhere, readAddress, showDiagnosis */
/* global showElsewhere, showLegend, showMoment, showSpan, unpack, writeAddress */
// Turns keys and the mouse into moves of the cursor and the view.

const FIRST_VIEW = 150;  // Events. On the event axis, a longer trace opens on its beginning.
let trace, model, timeline, frame = 0;

function redraw() {
  frame = frame || requestAnimationFrame(() => {
    frame = 0;
    timeline.draw();
  });
  const {cursor, selected, axis, from, range} = timeline, chosen = selected !== null;
  writeAddress({
    event: model.firstEvent + cursor,
    process: trace.processes.length > 1 ? model.number : undefined,
    thread: chosen ? model.threads[model.laneOf(selected)] : undefined,
    since: chosen ? model.firstEvent + model.spans.entered[selected] : undefined,
    axis, from: Math.round(from), range: Math.round(range)});
}

/** By default the view follows whom the event is about, or at a switch whoever starts to run. */
function goTo(event, lane = model.subject(event)) {
  if (event === null) return;
  timeline.cursor = event;
  timeline.reveal(lane);
  showMoment(model, event);
  showSpan(model, timeline.selected, event);
}

function step(way, bySwitch) {
  goTo(model.seek(timeline.cursor + way, way, bySwitch ? "switchNumber" : "sentence"));
}

function zoom(factor) {
  timeline.zoom(factor, timeline.x(timeline.cursor));
  timeline.reveal(timeline.selected === null
    ? model.subject(timeline.cursor) : model.laneOf(timeline.selected));
}

function setAxis(axis) {
  timeline.setAxis(axis);
  byId("axis").value = axis;
}

function select(span) {
  timeline.selected = span;
  showSpan(model, span, timeline.cursor);
}

/** Select what `lane` is doing at the cursor. */
function selectLane(lane) {
  select(model.spanAt(lane, timeline.cursor));
  timeline.reveal(lane);
}

/** The same for the next thread up or down that exists there. */
function changeLane(way) {
  const {selected, cursor} = timeline;
  timeline.reveal(-1);
  const row = selected === null ? timeline.rowOf[model.subject(cursor)] ?? 0
    : timeline.rowOf[model.laneOf(selected)] + way;
  const ahead = way > 0 ? timeline.rows.slice(row) : timeline.rows.slice(0, row + 1).reverse();
  const lane = ahead.find((each) => model.spanAt(each, cursor) !== null);
  if (lane !== undefined) selectLane(lane);
}

/** Go to the selected thread's next or previous span. */
function changeSpan(way) {
  if (timeline.selected === null) return changeLane(way);
  const lane = model.laneOf(timeline.selected), span = timeline.selected + way;
  if (span < model.spans.firstOfLane[lane] || span >= model.spans.firstOfLane[lane + 1]) return;
  select(span);
  goTo(model.nearest(model.spans.entered[span]), lane);
}

/** Go to the event that woke the selected span, and select the run that caused it. */
function jump() {
  if (byId("jump").hidden || byId("jump").disabled) return;
  const event = model.spans.waker[timeline.selected];
  const lane = (model.events.switchNumber[event] ? model.events.lane : model.events.running)[event];
  goTo(event, lane);
  if (lane < 0) return;
  select(model.firstSpan(lane, (span) => model.spans.stop[span] >= event));
}

/** Select what the holder of the lock that the selected span waits for is doing meanwhile, or
 * if it has ended, its last run. */
function goToHolder() {
  if (byId("holder").hidden) return;
  const event = model.within(timeline.selected, timeline.cursor);
  const lane = model.holds.lane[model.blockers(timeline.selected, event)[0]];
  const last = model.spans.firstOfLane[lane + 1] - 1, hasEnded = model.spanAt(lane, event) === null;
  goTo(model.nearest(hasEnded ? model.spans.entered[last] : event), lane);
  select(hasEnded ? last : model.spanAt(lane, timeline.cursor));
}

/** `entry`, from the diagnosis, says whose span to select there, and whether its length counts. */
function goToNumber(number, entry, keepAxis = false) {
  const event = number - model.firstEvent;
  if (!(event >= 0 && event < model.length)) return showElsewhere(model, number);
  goTo(model.nearest(event));
  if (!entry) return;
  timeline.gathered = entry.threads.map((id) => model.threads.indexOf(id)).filter((n) => n >= 0);
  const [lane] = timeline.gathered;
  select(lane === undefined ? null : model.spanAbout(lane, event));
  if (entry.timed && timeline.selected !== null && (!keepAxis || timeline.axis === "time")) {
    setAxis("time");
    timeline.frame(timeline.selected);
  }
  timeline.reveal(lane);
}

function nextFinding(way) {
  const links = [...byId("findings").querySelectorAll(":scope > li > button")];
  const current = links.findIndex((link) => link.matches("[aria-current]"));
  const next = links[(Math.max(current, -(way > 0)) + way + links.length) % links.length];
  byId("diagnosis").open = true;
  next?.click();
  byId("findings").scrollTop += next
    ? next.getBoundingClientRect().top - byId("findings").getBoundingClientRect().top : 0;
}

function search() {
  timeline.matches = model.search(byId("search").value);
  byId("matches").value = byId("search").value && `${figure(timeline.matches.length)} found`;
}

function nextMatch(way) {
  const {matches, cursor} = timeline;
  if (!matches.length) return;
  const next = firstWhere(0, matches.length, (i) => matches[i] > cursor - (way < 0)) - (way < 0);
  const index = (next + matches.length) % matches.length;
  byId("matches").value = `${figure(index + 1)} of ${figure(matches.length)}`;
  goTo(matches[index]);
}

/** Show the `place` that an address gives. With no event in it, a run that went wrong opens on
 * its first finding, one that left threads waiting on its end, and any other on its beginning. */
function openPlace(place) {
  const index = trace.processes.findIndex(({number}) => number === place.process);
  byId("process").selectedIndex = index < 0 ? trace.opensOn : index;
  model = new Model(trace, trace.processes[byId("process").selectedIndex]);
  byId("notes").textContent = [...trace.notes, model.diagnosis.hint].filter(Boolean).join("\n");
  const {findings, unheard, waiting, how, end} = model.diagnosis, ailing = findings.length > 0;
  const hangs = unheard.length > 0 || waiting.length > 0 && ["live", "killed"].includes(how);
  byId("diagnosis").open = ailing || hangs;
  showDiagnosis(model, (number, entry) => {
    goToNumber(number, entry, !place.shown);
    if (place.shown) byId("scroller").scrollIntoView({block: "nearest"});
    redraw();
  });
  showLegend(model);
  timeline = new Timeline(byId("timeline"), byId("scroller"), byId("extent"), model);
  setAxis(place.axis ?? model.axis);
  if (timeline.axis === "events") timeline.show(0, FIRST_VIEW);
  search();
  goTo(model.nearest(model.beginning));
  if (place.event !== undefined) goToNumber(Math.round(place.event));
  else if (ailing) nextFinding(1);
  else if (hangs) goToNumber(end, {threads: waiting[0].threads});
  const lane = model.threads.indexOf(place.thread);
  if (lane >= 0) {
    select(model.spanAt(lane, place.since - model.firstEvent || timeline.cursor));
    timeline.reveal(lane);
  }
  if (place.range) timeline.show(place.from ?? 0, place.range);
  place.shown = true;  // From now on it is the reader who moves, so the page may scroll.
}

function toggle(id) {
  byId(id).open = !byId(id).open;
}

function actionsFor({target, shiftKey}) {
  const leave = () => target.blur(), way = shiftKey ? -1 : 1;
  if (target === byId("search")) return {Enter: () => nextMatch(way), Escape: leave};
  if (target === byId("event")) {
    const go = () => goToNumber(Number(target.value.replace(/[, ]/g, "") || NaN));
    return {Enter: () => [go(), leave()], Escape: () => [goTo(timeline.cursor), leave()]};
  }
  const pan = (share) => timeline.show(timeline.from + share * timeline.range, timeline.range);
  const scrollsItself = target.matches("select, aside, ol");
  return {
    ArrowRight: () => step(1, shiftKey),
    ArrowLeft: () => step(-1, shiftKey),
    PageDown: () => step(1, true),  // What a presenter's remote sends.
    PageUp: () => step(-1, true),
    ArrowDown: !scrollsItself && (() => changeLane(1)),
    ArrowUp: !scrollsItself && (() => changeLane(-1)),
    Home: () => goTo(model.nearest(0)),
    End: () => goTo(model.nearest(model.length)),
    Escape: () => [select(null), timeline.gathered = []],
    "]": () => changeSpan(1),
    "[": () => changeSpan(-1),
    "+": () => zoom(2),
    "=": () => zoom(2),
    "-": () => zoom(0.5),
    "0": () => timeline.fit(),
    ",": () => pan(-0.25),
    ".": () => pan(0.25),
    "/": () => byId("search").select(),
    "?": () => toggle("keys"),
    f: () => toggle("diagnosis"),
    g: () => [byId("event").focus(), byId("event").select()],
    h: goToHolder,
    n: () => nextFinding(1),
    N: () => nextFinding(-1),
    w: jump,
    x: () => setAxis(timeline.axis === "time" ? "events" : "time"),
  };
}

function onKey(key) {
  // Some keyboards need AltGr, which also reports Control and Alt, or Option, for [ and ].
  const modified = (key.ctrlKey || key.altKey) && !"[]".includes(key.key);
  const action = !modified && !key.metaKey && actionsFor(key)[key.key];
  if (!action) return;
  key.preventDefault();
  action();
}

function listen(target, type, action) {
  target.addEventListener(type, (event) => {
    action(event);
    redraw();
  }, {passive: false});
}

function listenToPointer(canvas) {
  let drag = null;  // Where the pointer last was, and how far it has moved since it went down.
  listen(canvas, "pointerdown", ({pointerId, clientX, clientY}) => {
    canvas.setPointerCapture(pointerId);
    drag = {x: clientX, y: clientY, moved: 0};
  });
  canvas.addEventListener("pointermove", ({clientX, clientY}) => {
    if (!drag) return;
    const [right, down] = [clientX - drag.x, clientY - drag.y];
    drag = {x: clientX, y: clientY, moved: drag.moved + Math.abs(right) + Math.abs(down)};
    timeline.show(timeline.from - right / timeline.scale, timeline.range);
    timeline.scroller.scrollTop -= down;
    redraw();
  });
  listen(canvas, "pointerup", ({offsetX, offsetY}) => {
    if (drag?.moved < 5 && offsetX < timeline.gutter) {
      const lane = timeline.laneAt(offsetY);
      if (lane !== undefined) selectLane(lane);
    } else if (drag?.moved < 5) {
      select(timeline.spanAt(offsetX, offsetY));
      goTo(model.nearest(timeline.eventAt(offsetX)), -1);
    }
    drag = null;
  });
  listen(canvas, "pointercancel", () => { drag = null; });
  listen(canvas, "wheel", (wheel) => {
    if (wheel.offsetX < timeline.gutter) return;  // Over the names, it scrolls.
    wheel.preventDefault();
    timeline.zoom(Math.exp(-wheel.deltaY / 300), wheel.offsetX);
    timeline.show(timeline.from + wheel.deltaX / timeline.scale, timeline.range);
  });
}

unpack(byId("data").textContent).then((unpacked) => {
  trace = unpacked;
  document.title = byId("title").textContent = trace.title;
  byId("process").append(...trace.processes.map(({number, diagnosis}) => new Option(
    `process ${number}${diagnosis.findings.length ? `: ${diagnosis.findings[0].heading}` : ""}`,
    number)));
  byId("process").hidden = trace.processes.length < 2;
  openPlace(readAddress());

  listen(document, "keydown", onKey);
  listen(window, "hashchange", () => openPlace(readAddress()));
  listen(DARK, "change", () => [timeline.repaint(), showLegend(model), goTo(timeline.cursor, -1)]);
  listen(byId("process"), "change", ({target}) => openPlace({process: Number(target.value)}));
  listen(byId("axis"), "change", ({target}) => setAxis(target.value));
  listen(byId("search"), "input", search);
  listen(byId("back"), "click", ({shiftKey}) => step(-1, shiftKey));
  listen(byId("forward"), "click", ({shiftKey}) => step(1, shiftKey));
  listen(byId("zoom-in"), "click", () => zoom(2));
  listen(byId("zoom-out"), "click", () => zoom(0.5));
  listen(byId("fit"), "click", () => timeline.fit());
  listen(byId("headline"), "click", () => {
    byId("diagnosis").open = true;
    byId("diagnosis").scrollIntoView();
  });
  listen(byId("jump"), "click", jump);
  listen(byId("holder"), "click", goToHolder);
  listen(byId("scroller"), "scroll", () => {});
  listenToPointer(byId("timeline"));
  new ResizeObserver(() => {
    timeline.resize();
    timeline.draw();
    document.body.dataset.ready = "yes";
  }).observe(byId("scroller"));
}).catch((error) => {
  byId("title").textContent = `This page cannot be shown: ${error.message}`;
});
