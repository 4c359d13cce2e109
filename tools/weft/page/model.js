/* global UNITS */
/* exported Model, duration, figure, firstWhere, unpack */
// Looks things up in the analysis that `weft view` packed into the page.

/** The first index in [low, high) that passes `test`, which must go from false to true once. */
function firstWhere(low, high, test) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function figure(number) {
  return number.toLocaleString("en");
}

const roundings = {};  // By the number of digits. Making one is slow.

/** For times that depend on the cursor or the zoom, which weft.text.duration cannot foresee. */
function duration(nanoseconds, digits = 3) {
  roundings[digits] = roundings[digits] || new Intl.NumberFormat("en",
    {maximumSignificantDigits: digits, roundingMode: "halfEven", useGrouping: false});
  const {format} = roundings[digits], rounded = Number(format(nanoseconds));
  const [unit, size] = UNITS.find(([, least]) => Math.abs(rounded) >= least) || UNITS[0];
  return `${format(rounded / size)} ${unit}`;
}

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

/** One process. Events and spans are indices into parallel arrays; a lane is one thread. */
class Model {
  constructor(trace, process) {
    Object.assign(this, trace, process);
    this.length = this.events.kind.length;
  }

  /** The first span of `lane` that passes `test`, or the index just after its last. */
  firstSpan(lane, test) {
    return firstWhere(this.spans.firstOfLane[lane], this.spans.firstOfLane[lane + 1], test);
  }

  /** The span that says which queue `lane` is in just after `event`, or null. */
  spanAt(lane, event) {
    const span = this.firstSpan(lane, (i) => this.spans.entered[i] > event) - 1;
    return span >= this.spans.firstOfLane[lane] && event < this.spans.left[span] ? span : null;
  }

  /** The span that an entry of the diagnosis means: that one, or the wait that `event` ends. */
  spanAbout(lane, event) {
    const span = this.spanAt(lane, event);
    if (span === null || span === this.spans.firstOfLane[lane]) return span;
    return this.spans.waker[span - 1] === event && this.spans.state[span - 1] < this.states.RUNNING
      && this.spans.lasted[span - 1] > this.spans.lasted[span] ? span - 1 : span;
  }

  /** The event nearest to `event` at which `span` is current. */
  within(span, event) {
    return Math.max(Math.min(event, this.spans.left[span] - 1), this.spans.entered[span]);
  }

  /** The holds that are in force just after `event`; of one lock, if it is given. */
  holdsAt(event, lock) {
    const {start, stop, lane} = this.holds;
    if (this.held?.event !== event) {
      const holds = [...lane.keys()].filter((i) => start[i] <= event && event < stop[i]);
      this.held = {event, holds};
    }
    return this.held.holds.filter((hold) => lock === undefined || this.holds.lock[hold] === lock);
  }

  /** The holds on the lock that `span` waits for. */
  blockers(span, event) {
    return this.spans.lock[span] ? this.holdsAt(event, this.spans.lock[span]) : [];
  }

  /** The lane that an event is about. For a switch, that is the one that starts to run. */
  subject(event) {
    return this.events[this.events.switchNumber[event] ? "running" : "lane"][event];
  }

  /** Whether `event` is the last that the cursor can be on in the whole selection. */
  isLast(event) {
    return this.reachesEnd && this.seek(event + 1, 1) === null;
  }

  /** The last event up to `event` that the cursor can be on, or else the first. */
  nearest(event) {
    return this.seek(Math.min(event, this.length - 1), -1) ?? this.seek(0, 1);
  }

  laneOf(span) {
    return firstWhere(0, this.labels.length, (lane) => this.spans.firstOfLane[lane + 1] > span);
  }

  /** The nearest event from `start` in direction `step` that has a `column`, or null. */
  seek(start, step, column = "sentence") {
    for (let event = start; event >= 0 && event < this.length; event += step) {
      if (this.events[column][event]) return event;
    }
    return null;
  }

  /** The places in `queue` that are taken just after `event`, in the queue's order. */
  placesTaken(queue, event) {
    const {entered, left} = this.spans, {span} = queue, places = [];
    for (let place = 0; place < span.length; place++) {
      if (entered[span[place]] <= event && event < left[span[place]]) places.push(place);
    }
    return places;
  }

  /** The events whose sentence or call site holds `query`. */
  search(query) {
    const wanted = query.toLowerCase();
    const holds = this.strings.map((text) => wanted !== "" && text.toLowerCase().includes(wanted));
    const found = [];
    for (let event = 0; event < this.length; event++) {
      if (holds[this.events.sentence[event]] || holds[this.events.site[event]]) found.push(event);
    }
    return found;
  }
}
