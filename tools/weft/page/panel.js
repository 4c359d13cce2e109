/* global brush, duration, figure */
/* exported byId, showLegend, showMoment, showSpan */
// The words beside the timeline. The trace's text only ever goes into textContent.

const MOST_ENTRIES = 50;

function byId(id) {
  return document.getElementById(id);
}

function element(tag, textContent) {
  return Object.assign(document.createElement(tag), {textContent});
}

/** `entry` turns each of `places` into {lane, span, remark}. */
function showList(id, model, event, places, entry) {
  const items = places.slice(0, MOST_ENTRIES).map(entry).map(({lane, span, remark}) => {
    const item = element("li", model.labels[lane]);
    item.append(element("small", ` ${remark}`));
    item.style.borderColor = model.looks[model.lookOf[model.spans.state[span]] || 0].colour;
    item.classList.toggle("changed", model.spans.entered[span] === event);
    return item;
  });
  if (places.length > MOST_ENTRIES) {
    items.push(element("li", `and ${figure(places.length - MOST_ENTRIES)} more`));
  }
  byId(id).replaceChildren(...items);
  byId(id).previousElementSibling.dataset.count = places.length > 1 ? figure(places.length) : "";
}

function showQueues(model, event) {
  const {spans, events, strings, states, queues} = model;
  const activity = (span) => strings[spans.activity[span]];
  const showQueue = (id, queue, remark = () => "") =>
    showList(id, model, event, model.placesTaken(queue, event), (place) => {
      const span = queue.span[place];
      return {lane: model.laneOf(span), span, remark: remark(place, span)};
    });
  showList("running", model, event, [events.running[event]].filter((lane) => lane >= 0), (lane) => {
    const span = model.spanAt(lane, event);
    return {lane, span, remark: spans.state[span] >= states.EPOLL ? `in ${activity(span)}` : ""};
  });
  showQueue("run-queue", queues.runQueue);
  showQueue("sleepers", queues.sleepers, (place) => {
    const left = queues.sleepers.deadline[place] - events.time[event];
    return left > 0 ? `in ${duration(left)}` : "due";
  });
  showQueue("descriptors", queues.descriptors, (place) => strings[queues.descriptors.watch[place]]);
  showQueue("waiters", queues.waiters, (_, span) => activity(span));
  showQueue("zombies", queues.zombies);
  byId("incomplete").hidden = event >= model.completeFrom;
}

/** What `event` did, the queues after it, and how to stop gdb there. */
function showMoment(model, event) {
  const {events, strings} = model;
  const site = strings[events.site[event]];
  byId("sentence").textContent = strings[events.sentence[event]] + (site ? ` (${site})` : "");
  byId("moment").textContent =
    `Event ${model.firstEvent + event}, at ${duration(events.time[event], 7)}.`;
  const ahead = model.seek(event, 1, "switchNumber");
  const nearest = ahead === null ? model.seek(event, -1, "switchNumber") : ahead;
  const which = nearest === event ? "this" : nearest > event ? "the next" : "the last";
  byId("gdb").textContent =
    nearest === null ? "" : `weft break-switch ${events.switchNumber[nearest]}`;
  byId("gdb-hint").textContent = nearest === null ? "" : `stops gdb at ${which} switch` +
    (model.virtualClock ? " (run with WEFT_CLOCK=virtual)." : ", if the run repeats.");
  showQueues(model, event);
}

/** A span's reason, length and call site, and the button that goes to what woke it. */
function showSpan(model, span) {
  const {spans, strings, states} = model;
  const waker = span === null ? null : spans.waker[span];
  byId("jump").hidden = waker === null;
  if (span === null) {
    byId("span-text").textContent = "Click a span to see its reason and its call site.";
    return;
  }
  const waits = spans.state[span] < states.RUNNING, site = strings[spans.site[span]];
  const where = waits ? "at" : spans.siteIsAhead[span] ? "until" : "after";
  byId("span-text").textContent =
    `${model.labels[model.laneOf(span)]}${waits ? " waits" : ""}: ` +
    strings[spans.activity[span]] +
    `${site ? `, ${where} ${site}` : ""}, for ${duration(spans.lasted[span])}` +
    `${spans.stop[span] >= model.traceEnd ? " when the trace ends" : ""}.`;
  byId("jump").disabled = waker < 0 || waker >= model.length;
  byId("jump").textContent = byId("jump").disabled
    ? `Woken by event ${model.firstEvent + waker}, outside this page` : "What woke it?";
}

function showLegend(model) {
  const used = new Set(model.spans.state.map((state) => model.lookOf[state]));
  const looks = model.looks.filter((_, index) => used.has(index));
  byId("legend").replaceChildren(...looks.map((look) => {
    const swatch = Object.assign(element("canvas"), {width: 24, height: 12});
    Object.assign(swatch.getContext("2d"), {fillStyle: brush(look)}).fillRect(0, 0, 24, 12);
    const item = element("li", look.label);
    item.prepend(swatch);
    return item;
  }));
}
