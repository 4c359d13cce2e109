/* global BAND, FAINT, HATCH_TILES, INK, MARK, OUTLINE, RULE, WAKE, duration, figure, firstWhere */
/* exported Timeline, brush */
// Draws the lanes. Only what is on screen is drawn, and spans thinner than a pixel are merged.

const GUTTER = 160;  // For the threads' names.
const RULER = 44;
const DEPTH = 46;  // For the run queue's length.
const MOST_ARROWS = 1500;  // Events on screen, above which arrows and numbers are only noise.

/** A look's colour with its hatching, so that colour is never the only sign. */
function brush(look) {
  const tile = Object.assign(document.createElement("canvas"), {width: 6, height: 6});
  const pen = tile.getContext("2d");
  pen.fillStyle = look.colour;
  pen.fillRect(0, 0, 6, 6);
  pen.strokeStyle = OUTLINE;
  pen.lineWidth = 0.7;
  pen.stroke(new Path2D(HATCH_TILES[look.hatch[0]]));
  return look.hatch ? pen.createPattern(tile, "repeat") : look.colour;
}

class Timeline {
  constructor(canvas, scroller, extent, model) {
    Object.assign(this, {canvas, scroller, extent, model, pen: canvas.getContext("2d")});
    this.brushes = model.looks.map(brush);
    Object.assign(this, {cursor: 0, selected: null, matches: [], rows: [], scrolled: 0});
    this.resize();
    this.setAxis(model.axis);
  }

  resize() {
    const lanes = this.model.labels.length;
    this.height = this.scroller.clientHeight;
    this.laneHeight = Math.max(24, Math.min(76, Math.floor((this.height - RULER - DEPTH) / lanes)));
    this.crowded = RULER + DEPTH + lanes * this.laneHeight > this.height;
    this.width = this.scroller.clientWidth;
    Object.assign(this.canvas.style, {width: `${this.width}px`, height: `${this.height}px`});
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
  }

  /** Give each lane a row. If they do not all fit, leave out the threads that are not in view. */
  arrange() {
    const {spans, labels} = this.model;
    const inView = (lane) => this.x(spans.start[spans.firstOfLane[lane]]) <= this.width &&
                             this.x(spans.stop[spans.firstOfLane[lane + 1] - 1] + 1) >= GUTTER;
    const topRow = this.rowAt(RULER + this.laneHeight), topLane = this.rows[topRow];
    this.rows = [];
    this.rowOf = new Int32Array(labels.length).fill(-1);
    for (let lane = 0; lane < labels.length; lane++) {
      if (!this.crowded || lane === 0 || inView(lane)) this.rowOf[lane] = this.rows.push(lane) - 1;
    }
    const hidden = RULER + DEPTH + this.rows.length * this.laneHeight - this.height;
    this.extent.style.height = `${Math.max(hidden, 0)}px`;
    // Keep the same threads on screen as rows come and go above them.
    const row = firstWhere(0, this.rows.length, (i) => this.rows[i] >= topLane);
    if (topRow > 1 && row !== topRow) {
      this.scroller.scrollTop = this.scrolled + (row - topRow) * this.laneHeight;
    }
    this.scrolled = this.scroller.scrollTop;
  }

  setAxis(axis) {
    const {time} = this.model.events;
    this.axis = axis;
    this.places = Float64Array.from(time, axis === "time" ? (at) => at : (_, event) => event);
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

  get scale() { return Math.max(this.width - GUTTER - 8, 1) / this.range; }
  x(event) { return GUTTER + (this.place(event) - this.from) * this.scale; }
  placeAt(x) { return this.from + (x - GUTTER) / this.scale; }

  /** The middle of a lane. The first, normally the idle thread's, stays as the others scroll. */
  y(lane) { return RULER + (this.rowOf[lane] + 0.5) * this.laneHeight - (lane && this.scrolled); }
  rowAt(y) { return Math.floor((y - RULER + this.scrolled) / this.laneHeight); }

  /** The last event at or before pixel `x`. */
  eventAt(x) {
    const place = this.placeAt(x);
    return Math.max(firstWhere(0, this.model.length, (event) => this.places[event] > place) - 1, 0);
  }

  /** The span under a point, or null. */
  spanAt(x, y) {
    const {spans} = this.model, lane = y < RULER + this.laneHeight ? 0 : this.rows[this.rowAt(y)];
    if (x < GUTTER || y < RULER || y > this.height - DEPTH || lane === undefined) return null;
    const span = this.model.firstSpan(lane, (i) => this.x(spans.stop[i]) >= x - 1);
    return span < spans.firstOfLane[lane + 1] && this.x(spans.start[span]) <= x + 1 ? span : null;
  }

  zoom(factor, x) {
    const fixed = this.placeAt(Math.min(Math.max(x, GUTTER), this.width));
    const share = (fixed - this.from) / this.range;
    this.show(this.from, this.range / factor);
    this.show(fixed - share * this.range, this.range);
  }

  /** Pan and scroll no more than it takes to see the cursor and `lane`. */
  reveal(lane) {
    const x = this.x(this.cursor);
    if (x < GUTTER || x > this.width - 8) {
      this.show(this.place(this.cursor) - this.range / 2, this.range);
    }
    this.arrange();
    if (lane <= 0) return;
    const y = this.y(lane), half = this.laneHeight / 2;
    this.scroller.scrollTop +=
      Math.min(y - 3 * half - RULER, 0) + Math.max(y + half - this.height + DEPTH, 0);
  }

  draw() {
    const {pen, model} = this;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.box("white", 0, 0, this.width, this.height);
    pen.font = "13px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const first = this.eventAt(GUTTER - 1), last = this.eventAt(this.width);
    this.dense = last - first > MOST_ARROWS;
    this.arrange();
    const below = RULER + this.laneHeight;
    const lanes = this.rows.slice(this.rowAt(below), this.rowAt(this.height - DEPTH) + 1);
    lanes.forEach((lane) => this.drawLane(lane));
    this.box(model.hasIdle ? BAND : "white", 0, RULER, this.width, this.laneHeight);
    this.drawLane(0);
    if (!this.dense) this.drawEvents(first, last);
    this.drawSelected();
    this.drawDepth(first, last);
    this.drawRuler(first, last);
    this.drawCursor();
    this.drawNames(lanes);
  }

  box(fill, x, y, width, height) {
    this.pen.fillStyle = fill;
    this.pen.fillRect(x, y, width, height);
  }

  text(text, x, y, fill, align = "center") {
    Object.assign(this.pen, {fillStyle: fill, textAlign: align}).fillText(text, x, y);
  }

  bar(lane, look, left, right, share = 1) {
    const height = Math.max(this.model.looks[look].height * 1.4 * this.laneHeight * share, 1);
    const fill = right - left < 6 ? this.model.looks[look].colour : this.brushes[look];
    this.box(fill, left, this.y(lane) - height / 2, right - left, height);
  }

  drawLane(lane) {
    const {spans, lookOf, looks, strings} = this.model, {from, scale, width} = this;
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
      const left = Math.max(GUTTER + (this.place(spans.start[span]) - from) * scale, GUTTER);
      const right = Math.min(GUTTER + (this.place(spans.stop[span]) - from) * scale, width);
      const look = lookOf[spans.state[span]];
      if (left > width) break;
      if (right - left < 1.5) {
        if (Math.floor(left) !== column) flush();
        column = Math.floor(left);
        shares[look] += right - left + 1e-6;
        continue;
      }
      this.bar(lane, look, left, right);
      const label = strings[spans.activity[span]], room = label.length * 7 + 6;
      if (look > 1 && right - left > room) {
        this.box("#ffffffd9", (left + right - room) / 2, this.y(lane) - 7, room, 14);
        this.text(label, (left + right) / 2, this.y(lane), INK);
      }
    }
    flush();
    for (const bar of [...waits, ...runs]) this.bar(lane, ...bar);
  }

  /** Switches, wakes and marks. */
  drawEvents(first, last) {
    const {events, kinds, looks} = this.model, {pen} = this;
    const written = {};  // For each lane, where its last mark's label ends.
    for (let event = first; event <= last; event++) {
      if (events.lane[event] < 0 || events.running[event] < 0) continue;
      const x = this.x(event), y = this.y(events.lane[event]);
      const other = this.y(events.running[event]);
      // A line to a lane that has scrolled away would seem to end in the wrong one.
      const away = (lane) => lane > 0 && this.y(lane) < RULER + this.laneHeight;
      if (away(events.lane[event]) || away(events.running[event])) continue;
      if (events.kind[event] === kinds.SWITCH) {
        this.box(`${looks[0].colour}80`, x - 0.5, y, 1, other - y);
      } else if (events.kind[event] === kinds.WAKE) {
        const way = Math.sign(y - other) || 1, tip = y - way * 0.22 * this.laneHeight;
        this.box(WAKE, x - 0.75, other, 1.5, tip - way * 6 - other);
        pen.fill(new Path2D(`M${x} ${tip}l-4.5 ${-way * 10}h9Z`));
      } else if (events.kind[event] === kinds.MARK) {
        const diamond = new Path2D(`M${x} ${y - 5}l5 5l-5 5l-5 -5Z`);
        Object.assign(pen, {fillStyle: "white", strokeStyle: MARK, lineWidth: 2}).fill(diamond);
        pen.stroke(diamond);
        if (this.laneHeight < 44 || x < written[events.lane[event]]) continue;
        const label = events.marks[event].slice(0, 40);
        this.text(label, x - 5, y + 0.33 * this.laneHeight + 7, MARK, "left");
        written[events.lane[event]] = x + pen.measureText(label).width + 6;
      }
    }
  }

  /** Two rails, so that a wake's arrow shows between them. What is still to come is paler. */
  drawCursor() {
    const x = this.x(this.cursor);
    if (!this.dense) this.box("#ffffff70", Math.max(x + 5, 0), RULER, this.width, this.height);
    for (const side of [-6, 5]) this.box(INK, x + side, RULER - 6, 1, this.height);
    this.box(INK, x - 6, RULER - 8, 12, 5);
  }

  drawSelected() {
    if (this.selected === null) return;
    const {spans} = this.model;
    const left = Math.max(this.x(spans.start[this.selected]), 0);
    const right = Math.min(this.x(spans.stop[this.selected]), this.width + 9);
    const top = this.y(this.model.laneOf(this.selected)) - 0.4 * this.laneHeight;
    Object.assign(this.pen, {strokeStyle: MARK, lineWidth: 2})
      .strokeRect(left - 1, top, right - left + 2, 0.8 * this.laneHeight);
  }

  /** The longest that the run queue was in each pixel. */
  drawDepth(first, last) {
    const {depth} = this.model.events, peaks = new Int32Array(this.width + 1);
    const {places, from, scale} = this;
    for (let x = GUTTER, event = first; x < this.width - 8; x++) {
      const edge = from + (x + 1 - GUTTER) / scale;
      peaks[x] = depth[event];
      while (event < last && places[event + 1] < edge) {
        peaks[x] = Math.max(peaks[x], depth[++event]);
      }
    }
    this.peak = Math.max(...peaks);
    this.box("white", 0, this.height - DEPTH, this.width, DEPTH);
    this.box(RULE, 0, this.height - DEPTH, this.width, 1);
    peaks.forEach((peak, x) => peak &&
      this.box(this.brushes[1], x, this.height, 1, -peak / this.peak * (DEPTH - 8)));
  }

  drawRuler(first, last) {
    const {events, firstEvent} = this.model, byTime = this.axis === "time";
    this.box("white", 0, 0, this.width, RULER);
    const least = Math.max(110 / this.scale, 1), power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((n) => n * power).find((size) => size >= least);
    const from = this.from + (byTime ? 0 : firstEvent);
    for (let tick = Math.ceil(from / step) * step; tick <= from + this.range; tick += step) {
      const x = GUTTER + (tick - from) * this.scale;
      this.box(FAINT, x, 0, 1, 16);
      this.text(byTime ? duration(tick, 15) : figure(tick), x + 4, 9, FAINT, "left");
    }
    let taken = GUTTER;
    for (let event = first; event <= last && !this.dense; event++) {
      const number = String(events.switchNumber[event]), half = number.length * 4 + 3;
      if (!events.switchNumber[event] || this.x(event) - half < taken) continue;
      this.text(number, this.x(event), 28, FAINT);
      taken = this.x(event) + half;
    }
    taken = -1;
    for (const event of this.matches) {
      const x = Math.round(this.x(event));
      if (x > taken && x < this.width) this.box(MARK, x - 1, RULER - 7, 2, 7);
      taken = Math.max(taken, x);
    }
  }

  drawNames(lanes) {
    const {labels, events} = this.model;
    this.box("white", 0, 0, GUTTER - 1, this.height);
    for (const lane of [...lanes, 0]) {
      if (lane === 0) this.box("white", 0, 0, GUTTER - 1, RULER + this.laneHeight);
      const weight = lane === events.running[this.cursor] ? "bold" : "normal";
      this.pen.font = `${weight} 15px system-ui, sans-serif`;
      this.text(labels[lane], GUTTER - 8, this.y(lane), INK, "right");
    }
    this.pen.font = "13px system-ui, sans-serif";
    this.box("white", 0, this.height - DEPTH, GUTTER - 1, DEPTH);
    this.text(this.axis === "time" ? "time" : "event", GUTTER - 8, 9, FAINT, "right");
    this.text("switch", GUTTER - 8, 28, FAINT, "right");
    this.text(`run queue, up to ${this.peak}`, GUTTER - 8, this.height - DEPTH / 2, FAINT, "right");
  }
}
