/* global brush, colourOf, duration, figure, firstWhere, heldBy, palette, wedge */
/* exported Timeline */
// Draws the lanes. Only what is on screen is drawn, and spans thinner than a pixel are merged.

const RULER = 40;
const DEPTH = 30;  // For the run queue's length.
const BARS = 1.2;  // Times the heights that they have in a plot.
const TAIL = 0.2;  // Of the trace's length: room after it, for the waits that never end.
const MOST_ARROWS = 1500;  // Events on screen, above which arrows and numbers are only noise.
const FONT = "13px system-ui, sans-serif", NAME_FONT = "15px system-ui, sans-serif";

class Timeline {
  constructor(canvas, scroller, extent, model) {
    Object.assign(this, {canvas, scroller, extent, model, pen: canvas.getContext("2d")});
    Object.assign(this, {cursor: 0, selected: null, matches: [], rows: [], scrolled: 0});
    this.gathered = [];  // Lanes to point out, and to put first if not all fit.
    this.repaint();
    this.resize();
    this.setAxis(model.axis);
  }

  repaint() {
    this.colours = palette();
    this.brushes = this.model.looks.map(brush);
  }

  resize() {
    const {labels} = this.model, lanes = labels.length;
    this.height = this.scroller.clientHeight;
    this.laneHeight = Math.max(24, Math.min(76, Math.floor((this.height - RULER - DEPTH) / lanes)));
    this.crowded = RULER + DEPTH + lanes * this.laneHeight > this.height;
    this.width = this.scroller.clientWidth;
    Object.assign(this.canvas.style, {width: `${this.width}px`, height: `${this.height}px`});
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.nameFont = this.width < 500 ? FONT : NAME_FONT;
    this.pen.font = `bold ${this.nameFont}`;
    const longest = labels.reduce((one, other) => (other.length > one.length ? other : one));
    this.gutter = Math.floor(
      Math.min(Math.max(this.textWidth(longest) + 20, 100), this.width * 0.27));
  }

  /** Give each lane a row. If they do not all fit, leave out the threads that are not in view. */
  arrange() {
    const {spans, labels} = this.model;
    const inView = (lane) => this.x(spans.start[spans.firstOfLane[lane]]) <= this.width &&
                             this.x(spans.stop[spans.firstOfLane[lane + 1] - 1] + 1) >= this.gutter;
    const topRow = this.rowAt(RULER + this.laneHeight), topLane = this.rows[topRow];
    this.rows = [];
    this.rowOf = new Int32Array(labels.length).fill(-1);
    const add = (lane) => {
      if (this.rowOf[lane] < 0) this.rowOf[lane] = this.rows.push(lane) - 1;
    };
    [0, ...this.crowded ? this.gathered : []].forEach(add);
    const fixed = this.rows.length;
    for (let lane = 1; lane < labels.length; lane++) if (!this.crowded || inView(lane)) add(lane);
    const hidden = RULER + DEPTH + this.rows.length * this.laneHeight - this.height;
    this.extent.style.height = `${Math.max(hidden, 0)}px`;
    // Keep the same threads on screen as rows come and go above them.
    const row = firstWhere(fixed, this.rows.length, (i) => this.rows[i] >= topLane);
    if (topRow > fixed && row !== topRow) {
      this.scroller.scrollTop = this.scrolled + (row - topRow) * this.laneHeight;
    }
    this.scrolled = this.scroller.scrollTop;
  }

  setAxis(axis) {
    const {events: {time}, length, hasTail} = this.model;
    this.axis = axis;
    this.places = Float64Array.from(time, axis === "time" ? (at) => at : (_, event) => event);
    this.end = this.places[length];
    if (hasTail) this.places[length] += Math.max((this.end - this.places[0]) * TAIL, 8);
    this.fit();
  }

  /** Where an event is on the axis. Spans may begin or end outside the page's window. */
  place(event) {
    return this.places[event < 0 ? 0 : event > this.model.length ? this.model.length : event];
  }

  fit() {
    this.show(this.place(0), Infinity);
  }

  /** Show `range` of the axis, from `from` or as near as the trace allows. */
  show(from, range) {
    const whole = Math.max(this.place(Infinity) - this.place(0), 1);
    this.range = Math.min(Math.max(range, 8), whole);
    this.from = Math.min(Math.max(from, this.place(0)), this.place(0) + whole - this.range);
  }

  /** Show a span with some of what is round it. */
  frame(span) {
    const {start, stop} = this.model.spans;
    const [left, right] = [this.place(start[span]), this.place(stop[span])];
    if (right > left) this.show(left - (right - left) / 3, (right - left) * 5 / 3);
  }

  get scale() { return Math.max(this.width - this.gutter - 8, 1) / this.range; }
  x(event) { return this.gutter + (this.place(event) - this.from) * this.scale; }
  placeAt(x) { return this.from + (x - this.gutter) / this.scale; }

  /** The middle of a lane. The first, normally the idle thread's, stays as the others scroll. */
  y(lane) { return RULER + (this.rowOf[lane] + 0.5) * this.laneHeight - (lane && this.scrolled); }
  rowAt(y) { return Math.floor((y - RULER + this.scrolled) / this.laneHeight); }

  laneAt(y) {
    if (y < RULER || y > this.height - DEPTH) return undefined;
    return y < RULER + this.laneHeight ? 0 : this.rows[this.rowAt(y)];
  }

  /** The last event at or before pixel `x`. */
  eventAt(x) {
    const place = this.placeAt(x);
    return Math.max(firstWhere(0, this.model.length, (event) => this.places[event] > place) - 1, 0);
  }

  /** The span under a point, or null. */
  spanAt(x, y) {
    const {spans} = this.model, lane = this.laneAt(y);
    if (x < this.gutter || lane === undefined) return null;
    const span = this.model.firstSpan(lane, (i) => this.x(spans.stop[i]) >= x - 1);
    return span < spans.firstOfLane[lane + 1] && this.x(spans.start[span]) <= x + 1 ? span : null;
  }

  zoom(factor, x) {
    const fixed = this.placeAt(Math.min(Math.max(x, this.gutter), this.width));
    const share = (fixed - this.from) / this.range;
    this.show(this.from, this.range / factor);
    this.show(fixed - share * this.range, this.range);
  }

  /** Pan and scroll no more than it takes to see the cursor and `lane`. */
  reveal(lane) {
    const x = this.x(this.cursor);
    if (x < this.gutter || x > this.width - 8) {
      this.show(this.place(this.cursor) - this.range / 2, this.range);
    }
    this.arrange();
    if (!(lane > 0)) return;
    const y = this.y(lane), half = this.laneHeight / 2;
    this.scroller.scrollTop +=
      Math.min(y - 3 * half - RULER, 0) + Math.max(y + half - this.height + DEPTH, 0);
  }

  draw() {
    const {pen, model} = this;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.box(this.colours.paper, 0, 0, this.width, this.height);
    pen.font = FONT;
    pen.textBaseline = "middle";
    const first = this.eventAt(this.gutter - 1), last = this.eventAt(this.width);
    this.dense = last - first > MOST_ARROWS;
    this.arrange();
    const below = RULER + this.laneHeight;
    const lanes = this.rows.slice(this.rowAt(below), this.rowAt(this.height - DEPTH) + 1);
    this.labels = [];  // Written last, so that no arrow crosses one.
    this.drawTail(RULER, this.height);
    lanes.forEach((lane) => this.drawLane(lane));
    this.box(this.colours[model.hasIdle ? "band" : "paper"], 0, RULER, this.width, this.laneHeight);
    this.drawTail(RULER, this.laneHeight);
    this.drawLane(0);
    if (!this.dense) this.drawEvents(first, last);
    this.drawSelected();
    this.drawDepth(first, last);
    this.drawRuler(first, last);
    this.drawCursor();
    this.drawLabels();
    this.drawNames(lanes);
  }

  box(fill, x, y, width, height) {
    this.pen.fillStyle = fill;
    this.pen.fillRect(x, y, width, height);
  }

  text(text, x, y, fill, align = "center") {
    Object.assign(this.pen, {fillStyle: fill, textAlign: align}).fillText(text, x, y);
  }

  textWidth(text) {
    return this.pen.measureText(text).width;
  }

  /** `text`, with its end cut off if that makes it fit in `room`, and then `ending`. */
  fitted(text, room, ending = "") {
    if (this.textWidth(text + ending) <= room) return text + ending;
    const letters = [...text], cut = (length) => `${letters.slice(0, length).join("")}…${ending}`;
    return cut(firstWhere(1, letters.length, (length) => this.textWidth(cut(length + 1)) > room));
  }

  /** `words` are cut to fit, and `lasted` and `late` are added only whole. */
  label(lane, words, lasted, left, right, y, colour, late = 0) {
    const room = right - left - 10;
    const covered = lane && this.scrolled && y < RULER + this.laneHeight + 6;
    if (room < 34 || covered || this.y(lane) > this.height - DEPTH) return;
    const length = lasted && duration(lasted), overdue = late && `${duration(late)} overdue`;
    const text = [[words, length, overdue], [words, overdue], [words, length]]
      .map((parts) => parts.filter(Boolean).join(", "))
      .find((each) => this.textWidth(each) <= room) ?? this.fitted(words, room);
    if (text) this.labels.push([text, (left + right) / 2, y, colour]);
  }

  drawLabels() {
    for (const [text, x, y, colour] of this.labels) {
      const width = this.textWidth(text) + 6;
      this.box(`${this.colours.paper}e6`, x - width / 2, y - 7, width, 14);
      this.text(text, x, y, colour);
    }
  }

  /** The room after the trace's end. */
  drawTail(top, height) {
    const paper = this.colours[this.model.diagnosis.how === "deadlock" ? "alarm-paper" : "band"];
    if (this.model.hasTail) this.box(paper, Math.max(this.endX, 0), top, this.width, height);
  }

  get endX() { return this.gutter + (this.end - this.from) * this.scale; }

  bar(lane, look, left, right, share = 1) {
    const height = Math.max(this.model.looks[look].height * BARS * this.laneHeight * share, 1);
    const fill = right - left < 6 ? colourOf(this.model.looks[look]) : this.brushes[look];
    this.box(fill, left, this.y(lane) - height / 2, right - left, height);
  }

  drawLane(lane) {
    const {spans, lookOf, looks, strings, length} = this.model;
    const {from, scale, width, gutter} = this;
    const edge = lane || !this.model.hasIdle ? width : Math.min(this.endX, width);
    const shares = new Float32Array(looks.length);  // Of the pixel being merged, by look.
    const waits = [], runs = [];  // Thin bars, as [look, left, right, height].
    const add = (bars, look, height) => {
      const last = bars[bars.length - 1];
      if (last && last[0] === look && last[2] === column && last[3] === height) last[2]++;
      else bars.push([look, column, column + 1, height]);
    };
    let column = -1;
    const flush = () => {
      if (column < 0) return;
      let most = 1;
      for (let look = 2; look < looks.length; look++) if (shares[look] > shares[most]) most = look;
      if (shares[most] > 0) add(waits, most, 1);
      // Look 0 is running. It always shows; in a dense view, as tall as its share of the pixel.
      const height = this.dense ? Math.ceil(Math.min(shares[0], 1) * 16) / 16 : 1;
      if (shares[0] > 0) add(runs, 0, height);
      shares.fill(0);
    };
    const first = this.model.firstSpan(lane, (span) => this.place(spans.stop[span]) >= from);
    for (let span = first, end = spans.firstOfLane[lane + 1]; span < end; span++) {
      const left = Math.max(gutter + (this.place(spans.start[span]) - from) * scale, gutter);
      const right = Math.min(gutter + (this.place(spans.stop[span]) - from) * scale, edge);
      const look = lookOf[spans.state[span]];
      if (left > width) break;
      if (right - left < 1.5) {
        if (Math.floor(left) !== column) flush();
        column = Math.floor(left);
        shares[look] += right - left + 1e-6;
        continue;
      }
      this.bar(lane, look, left, right);
      if (span in spans.overdue) this.drawOverdue(lane, span, left, right);
      if (right - left <= 44) continue;
      const holder = spans.stop[span] < length ? "" : heldBy(this.model, span, length - 1);
      this.label(lane, look > 1 ? strings[spans.activity[span]] + holder : "",
        this.axis === "time" && spans.lasted[span], left, right, this.y(lane), this.colours.ink,
        spans.overdue[span]);
    }
    flush();
    for (const bar of [...waits, ...runs]) this.bar(lane, ...bar);
    this.drawHolds(lane);
  }

  /** Redden the part of a wait's bar that came after its deadline. */
  drawOverdue(lane, span, left, right) {
    const {spans, looks, lookOf, events: {time}} = this.model;
    const began = time[spans.start[span]], stop = spans.stop[span];
    // A wait's length also counts what lies outside the page's window.
    const ended = began === undefined ? time[Math.min(stop, this.model.length)]
      : began + spans.lasted[span];
    const due = ended - spans.overdue[span];
    const x = Math.max(left, this.axis === "time" ? this.gutter + (due - this.from) * this.scale
      : this.x(firstWhere(0, this.model.length, (event) => time[event] > due) - 1));
    const height = looks[lookOf[spans.state[span]]].height * BARS * this.laneHeight;
    if (x < right) this.box(this.colours.alarm, x, this.y(lane) - height / 2, right - x, height);
  }

  /** A line under the lane for each lock that its thread holds. */
  drawHolds(lane) {
    const {holds, looks, strings} = this.model, count = holds.lane.length;
    const under = this.y(lane) + looks[0].height * BARS * this.laneHeight / 2;
    const spacing = this.laneHeight >= 56 ? 14 : this.laneHeight >= 36 ? 5 : 3;
    const drawnTo = [];  // By level.
    for (let hold = firstWhere(0, count, (i) => holds.lane[i] >= lane);
      hold < count && holds.lane[hold] === lane; hold++) {
      const left = Math.max(this.x(holds.start[hold]), this.gutter);
      const right = Math.min(this.x(holds.stop[hold]), this.width);
      const level = Math.min(holds.level[hold], 1), y = under + spacing * (level + 0.5) + 1;
      if (left > this.width) break;
      if (right < this.gutter || right < drawnTo[level] + 0.5) continue;
      drawnTo[level] = right;
      this.box(this.colours.hold, left, y - 1, Math.max(right - left, 1), 2);
      if (right - left < 6) continue;
      for (const x of [left, right - 1.5]) this.box(this.colours.hold, x, under, 1.5, y - under);
      if (spacing < 14 || holds.level[hold] > 1) continue;
      this.label(lane, `holds ${strings[holds.what[hold]]}`, holds.lasted[hold], left, right, y,
        this.colours.hold);
    }
  }

  /** Switches, wakes, preemptions and marks. */
  drawEvents(first, last) {
    const {events, kinds, looks} = this.model, {pen, colours} = this;
    const half = looks[0].height * BARS * this.laneHeight / 2;
    const written = {};  // For each lane, where its last mark's label ends.
    for (let event = first; event <= last; event++) {
      if (events.lane[event] < 0 || events.running[event] < 0) continue;
      const x = this.x(event), y = this.y(events.lane[event]);
      const other = this.y(events.running[event]);
      // A line to a lane that has scrolled away would seem to end in the wrong one.
      const away = (lane) => lane > 0 && this.y(lane) < RULER + this.laneHeight;
      if (away(events.lane[event]) || away(events.running[event])) continue;
      if (events.kind[event] === kinds.SWITCH) {
        this.box(`${colourOf(looks[0])}80`, x - 0.5, y, 1, other - y);
      } else if (events.kind[event] === kinds.WAKE) {
        const way = Math.sign(y - other) || 1, tip = y - way * 0.19 * this.laneHeight;
        this.box(this.colours.alarm, x - 0.75, other, 1.5, tip - way * 6 - other);
        pen.fill(new Path2D(`M${x} ${tip}l-4.5 ${-way * 10}h9Z`));
      } else if (events.kind[event] === kinds.PREEMPT) {
        wedge(pen, colours, this.model.preemptions[events.preemptions[event]], x, y - half + 1);
      } else if (event in events.marks) {
        const diamond = new Path2D(`M${x} ${y - 5}l5 5l-5 5l-5 -5Z`);
        Object.assign(pen, {fillStyle: colours.paper, strokeStyle: colours.mark, lineWidth: 2});
        pen.fill(diamond);
        pen.stroke(diamond);
        if (this.laneHeight < 34 || x < this.gutter || x < written[events.lane[event]]) continue;
        const label = this.fitted(events.marks[event], 260), width = this.textWidth(label);
        const side = this.model.holds.lane.length ? -1 : 1;  // Holds are drawn underneath.
        const left = Math.min(Math.max(x - 5, this.gutter + 2), this.width - width);
        this.label(events.lane[event], label, 0, left - 25, left + width + 25,
          y + side * (half + 8), colours.mark);
        written[events.lane[event]] = x + width + 8;
      }
    }
  }

  /** Two rails, so that a wake's arrow shows between them. What is still to come is paler. */
  drawCursor() {
    const x = this.x(this.cursor);
    const veil = `${this.colours.paper}48`;
    if (!this.dense) this.box(veil, x + 5, RULER, Math.max(this.endX - x - 5, 0), this.height);
    for (const side of [-6, 5]) this.box(this.colours.ink, x + side, RULER - 6, 1, this.height);
    this.box(this.colours.ink, x - 6, RULER - 8, 12, 5);
  }

  drawSelected() {
    if (this.selected === null) return;
    const {spans, looks, lookOf} = this.model;
    const left = Math.max(this.x(spans.start[this.selected]), 0);
    const right = Math.min(this.x(spans.stop[this.selected]), this.width + 9);
    const {height} = looks[lookOf[spans.state[this.selected]]];
    const half = Math.max(height * BARS * this.laneHeight / 2 + 2, 8);
    const top = this.y(this.model.laneOf(this.selected)) - half;
    Object.assign(this.pen, {strokeStyle: this.colours.mark, lineWidth: 2})
      .strokeRect(left - 1, top, right - left + 2, 2 * half);
  }

  /** The longest that the run queue was in each pixel. */
  drawDepth(first, last) {
    const {depth} = this.model.events, peaks = new Int32Array(this.width + 1);
    const {places, from, scale} = this;
    for (let x = this.gutter, event = first; x < Math.min(this.width - 8, this.endX); x++) {
      const edge = from + (x + 1 - this.gutter) / scale;
      peaks[x] = depth[event];
      while (event < last && places[event + 1] < edge) {
        peaks[x] = Math.max(peaks[x], depth[++event]);
      }
    }
    this.peak = Math.max(...peaks);
    this.box(this.colours.paper, 0, this.height - DEPTH, this.width, DEPTH);
    this.box(this.colours.rule, 0, this.height - DEPTH, this.width, 1);
    peaks.forEach((peak, x) => peak &&
      this.box(this.brushes[1], x, this.height, 1, -peak / this.peak * (DEPTH - 8)));
  }

  drawRuler(first, last) {
    const {events, firstEvent} = this.model, byTime = this.axis === "time";
    this.box(this.colours.paper, 0, 0, this.width, RULER);
    const least = Math.max(110 / this.scale, 1), power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((n) => n * power).find((size) => size >= least);
    const from = this.from + (byTime ? 0 : firstEvent);
    const until = from + Math.min(this.range, this.end - this.from);
    for (let tick = Math.ceil(from / step) * step; tick <= until; tick += step) {
      const x = this.gutter + (tick - from) * this.scale;
      this.box(this.colours.faint, x, 0, 1, 16);
      const label = byTime ? duration(tick, 15) : figure(tick);
      const room = (this.model.hasTail ? Math.min(this.endX, this.width) : this.width) - x - 4;
      // Part of a number would be another number.
      if (this.textWidth(label) <= room) {
        this.text(label, x + 4, 9, this.colours.faint, "left");
      }
    }
    if (this.model.hasTail) {
      const deadlock = this.model.diagnosis.how === "deadlock";
      const x = Math.max(this.endX, this.gutter);
      this.box(this.colours.paper, x, 0, this.width, RULER);
      const words = deadlock ? "deadlock" : "the end";
      const left = Math.min(x + 12, Math.max(this.width - this.textWidth(words), x - 20));
      this.text(words, left, 9, this.colours[deadlock ? "alarm" : "faint"], "left");
    }
    let taken = this.gutter;
    for (let event = first; event <= last && !this.dense; event++) {
      const number = String(events.switchNumber[event]), half = number.length * 4 + 3;
      if (!events.switchNumber[event] || this.x(event) - half < taken) continue;
      this.text(number, this.x(event), 24, this.colours.faint);
      taken = this.x(event) + half;
    }
    taken = -1;
    for (const event of this.matches) {
      const x = Math.round(this.x(event));
      if (x > taken && x < this.width) this.box(this.colours.mark, x - 1, RULER - 7, 2, 7);
      taken = Math.max(taken, x);
    }
  }

  /** A long name keeps its beginning and its id. */
  drawNames(lanes) {
    const {labels, events, spans, states} = this.model, {colours} = this, x = this.gutter - 8;
    const running = events.running[this.cursor];
    const state = spans.state[this.model.spanAt(running, this.cursor)] ?? states.RUNNING;
    this.box(colours.paper, 0, 0, this.gutter - 1, this.height);
    for (const lane of [...lanes, 0]) {
      const top = this.y(lane) - this.laneHeight / 2;
      if (lane === 0) this.box(colours.paper, 0, 0, this.gutter - 1, RULER + this.laneHeight);
      if (this.gathered.includes(lane)) {
        this.box(colours.highlight, 0, top + 2, this.gutter - 4, this.laneHeight - 4);
      }
      const runs = lane === running && state === states.RUNNING;
      this.pen.font = `${runs ? "bold" : "normal"} ${this.nameFont}`;
      const [, name, id] = labels[lane].match(/^(.*?)( #\d+|)$/);
      this.text(this.fitted(name, x - 2, id), x, this.y(lane), colours.ink, "right");
    }
    this.pen.font = FONT;
    this.box(colours.paper, 0, this.height - DEPTH, this.gutter - 1, DEPTH);
    this.text(this.axis === "time" ? "time" : "event", x, 9, colours.faint, "right");
    this.text("switch", x, 24, colours.faint, "right");
    this.text(`queue ≤ ${figure(this.peak)}`, x, this.height - DEPTH / 2, colours.faint, "right");
  }
}
