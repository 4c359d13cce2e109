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

function showList(id, model, event, entries, remark = () => "") {
  const items = entries.slice(0, MOST_ENTRIES).map((entry) => {
    const item = element("li", model.labels[entry.lane]);
    item.append(element("small", ` ${remark(entry)}`));
    item.style.borderColor = model.looks[model.lookOf[model.spans.state[entry.span]] || 0].colour;
    item.classList.toggle("changed", model.spans.entered[entry.span] === event);
    return item;
  });
  if (entries.length > MOST_ENTRIES) {
    items.push(element("li", `and ${figure(entries.length - MOST_ENTRIES)} more`));
  }
  byId(id).replaceChildren(...items);
  byId(id).previousElementSibling.dataset.count = entries.length > 1 ? figure(entries.length) : "";
}

function showQueues(model, event) {
  const {spans, events, strings, states} = model, queues = model.queues(event);
  const activity = ({span}) => strings[spans.activity[span]];
  const lane = events.running[event];
  showList("running", model, event, lane < 0 ? [] : [{lane, span: model.spanAt(lane, event)}],
    (entry) => spans.state[entry.span] >= states.EPOLL ? `in ${activity(entry)}` : "");
  showList("run-queue", model, event, queues.runQueue);
  showList("sleepers", model, event, queues.sleepers, ({span}) => {
    const left = spans.deadlines[span] - events.time[event];
    return left > 0 ? `in ${duration(left)}` : "due";
  });
  showList("descriptors", model, event, queues.descriptors,
    ({fd, interest}) => `${interest} fd ${fd}`);
  showList("waiters", model, event, queues.waiters, activity);
  showList("zombies", model, event, queues.zombies);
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
