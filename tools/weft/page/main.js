/* global Model, Timeline, byId, figure, firstWhere, showLegend, showMoment, showSpan */
/* global unpack */
// Turns keys and the mouse into moves of the cursor and the view.

const FIRST_VIEW = 150;  // Events. On the event axis, a longer trace opens on its beginning.
let model, timeline, frame = 0;

function redraw() {
  frame = frame || requestAnimationFrame(() => {
    frame = 0;
    timeline.draw();
  });
}

function goTo(event, lane = model.events.lane[event]) {
  if (event === null) return;
  timeline.cursor = event;
  timeline.reveal(lane);
  showMoment(model, event);
}

function step(way, bySwitch) {
  goTo(model.seek(timeline.cursor + way, way, bySwitch ? "switchNumber" : "sentence"));
}

function zoom(factor) {
  timeline.zoom(factor, timeline.x(timeline.cursor));
  timeline.reveal(model.events.lane[timeline.cursor]);
}

function select(span) {
  timeline.selected = span;
  showSpan(model, span);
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

function openProcess(trace, index) {
  model = new Model(trace, trace.processes[index]);
  timeline = new Timeline(byId("timeline"), byId("scroller"), byId("extent"), model);
  if (model.axis === "events") timeline.show(0, FIRST_VIEW);
  byId("axis").value = model.axis;
  showLegend(model);
  select(null);
  search();
  goTo(model.seek(0, 1));
}

function onKey(key) {
  if (key.ctrlKey || key.metaKey || key.altKey) return;
  const actions = key.target === byId("search") ? {
    Enter: () => nextMatch(key.shiftKey ? -1 : 1),
    Escape: () => key.target.blur(),
  } : {
    ArrowRight: () => step(1, key.shiftKey),
    ArrowLeft: () => step(-1, key.shiftKey),
    PageDown: () => step(1, true),  // What a presenter's remote sends.
    PageUp: () => step(-1, true),
    Home: () => goTo(model.seek(0, 1)),
    End: () => goTo(model.seek(model.length - 1, -1)),
    "+": () => zoom(2),
    "=": () => zoom(2),
    "-": () => zoom(0.5),
    "0": () => timeline.fit(),
    "/": () => byId("search").select(),
    w: jump,
  };
  if (!actions[key.key]) return;
  key.preventDefault();
  actions[key.key]();
}

function listen(target, type, action) {
  target.addEventListener(type, (event) => {
    action(event);
    redraw();
  }, {passive: false});
}

function listenToPointer(canvas) {
  let dragged = null;  // Pixels moved since the button went down.
  listen(canvas, "pointerdown", (pointer) => {
    canvas.setPointerCapture(pointer.pointerId);
    dragged = 0;
  });
  canvas.addEventListener("pointermove", ({movementX, movementY}) => {
    if (dragged === null) return;
    dragged += Math.abs(movementX) + Math.abs(movementY);
    timeline.show(timeline.from - movementX / timeline.scale, timeline.range);
    timeline.scroller.scrollTop -= movementY;
    redraw();
  });
  listen(canvas, "pointerup", ({offsetX, offsetY}) => {
    if (dragged !== null && dragged < 5) {
      select(timeline.spanAt(offsetX, offsetY));
      goTo(model.seek(timeline.eventAt(offsetX), -1), -1);
    }
    dragged = null;
  });
  listen(canvas, "pointercancel", () => { dragged = null; });
  listen(canvas, "wheel", (wheel) => {
    if (timeline.placeAt(wheel.offsetX) < timeline.from) return;  // Over the names, it scrolls.
    wheel.preventDefault();
    timeline.zoom(Math.exp(-wheel.deltaY / 300), wheel.offsetX);
    timeline.show(timeline.from + wheel.deltaX / timeline.scale, timeline.range);
  });
}

unpack(byId("data").textContent).then((trace) => {
  document.title = byId("title").textContent = trace.title;
  byId("notes").textContent = trace.notes.join("\n");
  byId("process").append(...trace.processes.map(({number}) => new Option(`process ${number}`)));
  byId("process").hidden = trace.processes.length < 2;
  const sizes = trace.processes.map(({events}) => events.kind.length);
  byId("process").selectedIndex = sizes.indexOf(Math.max(...sizes));
  openProcess(trace, byId("process").selectedIndex);

  listen(document, "keydown", onKey);
  listen(byId("process"), "change", ({target}) => openProcess(trace, target.selectedIndex));
  listen(byId("axis"), "change", ({target}) => timeline.setAxis(target.value));
  listen(byId("search"), "input", search);
  listen(byId("back"), "click", ({shiftKey}) => step(-1, shiftKey));
  listen(byId("forward"), "click", ({shiftKey}) => step(1, shiftKey));
  listen(byId("zoom-in"), "click", () => zoom(2));
  listen(byId("zoom-out"), "click", () => zoom(0.5));
  listen(byId("fit"), "click", () => timeline.fit());
  listen(byId("jump"), "click", jump);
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
