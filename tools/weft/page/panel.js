/* global brush, colourOf, duration, figure, palette, wedge */
/* exported byId, element, heldBy, showElsewhere, showLegend, showMoment, showSpan */
// The words beside the timeline. The trace's text only ever goes into textContent.

const MOST_ENTRIES = 50;

function byId(id) {
  return document.getElementById(id);
}

function element(tag, textContent = "") {
  return Object.assign(document.createElement(tag), {textContent});
}

/** `entry` turns each of `places` into {name, remark, colour, changed}. */
function showList(id, places, entry) {
  const items = places.slice(0, MOST_ENTRIES).map(entry).map(({name, remark, colour, changed}) => {
    const item = element("li", name);
    item.append(element("small", ` ${remark}`));
    item.style.borderColor = colour;
    item.classList.toggle("changed", changed);
    return item;
  });
  if (places.length > MOST_ENTRIES) {
    items.push(element("li", `and ${figure(places.length - MOST_ENTRIES)} more`));
  }
  byId(id).replaceChildren(...items);
  byId(id).previousElementSibling.dataset.count =
    ["none", ""][places.length] ?? figure(places.length);
}

/** ", held by ann #2", if `span` waits for a lock. */
function heldBy(model, span, event) {
  const holders = model.blockers(span, event).map((hold) => model.holds.lane[hold])
    .map((lane) => model.labels[lane] + (model.spanAt(lane, event) === null ? " (ended)" : ""));
  const more = holders.length > 2 ? ` and ${figure(holders.length - 2)} more` : "";
  return holders.length ? `, held by ${holders.slice(0, 2).join(", ")}${more}` : "";
}

function showQueues(model, event) {
  const {spans, events, strings, states, queues, holds} = model;
  const activity = (span) => strings[spans.activity[span]];
  const entry = (span, remark) => ({
    name: model.labels[model.laneOf(span)], remark, changed: spans.entered[span] === event,
    colour: colourOf(model.looks[model.lookOf[spans.state[span]]])});
  const showQueue = (id, queue, remark = () => "") => showList(id, model.placesTaken(queue, event),
    (place) => entry(queue.span[place], remark(place, queue.span[place])));

  showList("running", [events.running[event]].filter((lane) => lane >= 0), (lane) => {
    const span = model.spanAt(lane, event);
    if (model.diagnosis.how === "deadlock" && model.isLast(event)) {
      return {name: "nobody", remark: "ever again", colour: "var(--alarm)", changed: false};
    }
    if (span === null) return {name: model.labels[lane], remark: "", changed: false};
    if (spans.state[span] === states.RUNNING) return entry(span, "");
    // From its park to its switch, a thread is already on another list.
    const remark = spans.state[span] < states.EPOLL ? `${model.labels[lane]} is switching away`
      : `the idle thread is in ${activity(span)}`;
    return {...entry(span, remark), name: "nobody"};
  });
  const policy = model.policies.filter(([from]) => from <= event).pop() ?? model.policies[0];
  byId("policy").textContent = policy ? `policy ${policy[1]}, next first` : "next first";
  showQueue("run-queue", queues.runQueue);
  showList("locks", model.holdsAt(event), (hold) => ({
    name: strings[holds.what[hold]], colour: "var(--hold)", changed: holds.start[hold] === event,
    remark: `by ${model.labels[holds.lane[hold]]}` + (events.time[event] > holds.since[hold]
      ? `, for ${duration(events.time[event] - holds.since[hold])} so far` : "")}));
  showQueue("sleepers", queues.sleepers, (place) => {
    const left = queues.sleepers.deadline[place] - events.time[event];
    return left > 0 ? `in ${duration(left)}` : left < 0 ? `${duration(-left)} overdue` : "due";
  });
  showQueue("descriptors", queues.descriptors, (place) => strings[queues.descriptors.watch[place]]);
  showQueue("waiters", queues.waiters, (_, span) => activity(span) + heldBy(model, span, event));
  showQueue("zombies", queues.zombies);
  byId("incomplete").hidden = event >= model.completeFrom;
}

/** Leave out the lists that no thread is ever on. */
function showListsInUse({queues, holds}) {
  const lengths = {locks: holds.lane.length};
  for (const id of ["sleepers", "descriptors", "waiters", "zombies"]) {
    lengths[id] = queues[id].span.length;
  }
  for (const [id, length] of Object.entries(lengths)) {
    byId(id).hidden = byId(id).previousElementSibling.hidden = !length;
  }
}

function showBreakpoint(model, event) {
  const ahead = model.seek(event, 1, "switchNumber");
  const nearest = ahead === null ? model.seek(event, -1, "switchNumber") : ahead;
  const which = nearest === event ? "this" : nearest > event ? "the next" : "the last";
  const reachable = nearest !== null && model.child !== null;
  byId("gdb").textContent = !reachable ? "" : `weft break-switch ${
    model.events.switchNumber[nearest]}${model.child && ` child ${model.child}`}`;
  byId("gdb-hint").textContent = !reachable ? "" : `stops gdb at ${which} switch` +
    (model.virtualClock ? ", with this run's WEFT_ settings."
      : ", if the run repeats, as with WEFT_CLOCK=virtual.");
}

/** What `event` did, the queues after it, and how to stop gdb there. */
function showMoment(model, event) {
  const {events, strings, diagnosis} = model;
  const site = strings[events.site[event]];
  byId("sentence").textContent = strings[events.sentence[event]] + (site ? ` (${site})` : "");
  byId("verdict").textContent = model.isLast(event) ? `${diagnosis.ending}.` : "";
  byId("verdict").className = diagnosis.how === "deadlock" ? "alarm" : "faint";
  byId("event").value = model.firstEvent + event;
  byId("moment").textContent = `at ${duration(events.time[event], 7)}.`;
  showBreakpoint(model, event);
  showListsInUse(model);
  showQueues(model, event);
}

/** Says how to get to an event that is not on this page. */
function showElsewhere(model, number) {
  const [first, last] = model.traceEvents, window = model.length >> 1;
  const process = model.processes.length > 1 ? ` --processes ${model.number}` : "";
  byId("verdict").textContent = "";
  byId("sentence").textContent = number >= first && number <= last
    ? `Event ${number} is not on this page. Make one for it with: weft view${process} ` +
      `--from ${Math.max(number - window, first)} --to ${number + window}`
    : `There is no such event; the trace has ${first} to ${last}.`;
}

/** A span's reason, length and call site, and the buttons that go to its causes. */
function showSpan(model, span, cursor) {
  const {spans, strings, states} = model;
  const waker = span === null ? null : spans.waker[span];
  const holder = span === null ? "" : heldBy(model, span, model.within(span, cursor));
  byId("jump").hidden = waker === null;
  byId("holder").hidden = !holder;
  if (span === null) {
    byId("span-text").textContent = "Click a span, or press ↓, for its reason and its call site.";
    return;
  }
  const waits = spans.state[span] < states.RUNNING, site = strings[spans.site[span]];
  const where = waits ? "at" : spans.siteIsAhead[span] ? "until" : "after";
  const unfinished = spans.stop[span] >= model.traceEnd;
  byId("span-text").textContent =
    `${model.labels[model.laneOf(span)]}${waits ? " waits" : ""}: ` +
    strings[spans.activity[span]] + holder +
    (site && `, ${where} ${site}`) +
    (unfinished && !spans.lasted[span] ? "," : `, for ${duration(spans.lasted[span])}`) +
    (span in spans.overdue ? `, of which ${duration(spans.overdue[span])} overdue` : "") +
    (unfinished ? " when the trace ends." : ".");
  byId("jump").disabled = waker < 0 || waker >= model.length;
  byId("jump").textContent = byId("jump").disabled
    ? `Woken by event ${model.firstEvent + waker}, outside this page` : "What woke it?";
}

function showLegend(model) {
  const colours = palette(), used = new Set(model.spans.state.map((state) => model.lookOf[state]));
  const bar = (fillStyle, top, height) => (pen) =>
    Object.assign(pen, {fillStyle}).fillRect(0, top, 20, height);
  const entries = [
    ...model.looks.filter((_, index) => used.has(index))
      .map((look) => [look.label, bar(brush(look), 0, 12)]),
    ...Object.keys(model.spans.overdue).length ? [["overdue", bar(colours.alarm, 2, 8)]] : [],
    ...model.holds.lane.length ? [["holds a lock", bar(colours.hold, 5, 3)]] : [],
    ...[...new Set(Object.values(model.events.preemptions))].map((why) => model.preemptions[why])
      .map((sign) => [sign.label, (pen) => wedge(pen, colours, sign, 10, 11)])];
  byId("legend").replaceChildren(...entries.map(([label, draw]) => {
    const swatch = Object.assign(element("canvas"), {width: 20, height: 12});
    draw(swatch.getContext("2d"));
    const item = element("li", label);
    item.prepend(swatch);
    return item;
  }));
}
