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

function duration(nanoseconds, digits = 3) {
  const rounded = Number(nanoseconds.toPrecision(digits));
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]]
    .find(([least]) => Math.abs(rounded) >= least) || [1, "s"];
  return `${Number((rounded / size).toPrecision(digits))} ${unit}`;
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

  /** The scheduler's queues just after `event`, as lists of {lane, span}. */
  queues(event) {
    const {spans, states} = this;
    const all = [];
    for (let lane = 0; lane < this.labels.length; lane++) {
      const span = this.spanAt(lane, event);
      if (span !== null) all.push({lane, span});
    }
    all.sort((a, b) => spans.entered[a.span] - spans.entered[b.span] ||
                       spans.event[a.span] - spans.event[b.span]);
    const inState = (state) => all.filter(({span}) => spans.state[span] === state);
    const waits = all.filter(({span}) => spans.state[span] < states.RUNNING);
    return {
      runQueue: inState(states.RUNNABLE),
      sleepers: waits.filter(({span}) => span in spans.deadlines)
        .sort((a, b) => spans.deadlines[a.span] - spans.deadlines[b.span]),
      descriptors: waits.flatMap((wait) => (spans.watches[wait.span] || [])
        .map(([fd, interest]) => ({...wait, fd, interest}))).sort((a, b) => a.fd - b.fd),
      waiters: waits.filter(({span}) => !(span in spans.watches) &&
        !(spans.state[span] === states.SLEEP && span in spans.deadlines)),
      zombies: inState(states.ZOMBIE),
    };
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
