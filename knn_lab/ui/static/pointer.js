// Mouse, pen and touch on the map, reported as gestures in the map's units.

const RADIUS = { draw: 9, query: 9, spray: 34, erase: 16, relabel: 16, pan: 9 };
const QUERY_RADIUS = 14;
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const place = (element, [x, y]) => (element.style.translate = `${x}px ${y}px`);

export function zoomAt(lab, pixel, factor) {
  const [[x, y], [left, right, bottom, top]] = [lab.plane.placeOf(pixel), lab.plane.box];
  const box = [x + (left - x) * factor, x + (right - x) * factor, y + (bottom - y) * factor, y + (top - y) * factor];
  const isUsable = (low, high) => high - low > Math.max(Math.abs(low) * 1e-9, 1e-90) && high - low < 1e90;
  if (isUsable(box[0], box[1]) && isUsable(box[2], box[3])) lab.look(box);
}

function pan(lab, from, to) {
  const [wide, high] = lab.plane.grain;
  const shift = [(from[0] - to[0]) * wide, (to[1] - from[1]) * high];
  lab.look(lab.plane.box.map((edge, i) => edge + shift[i >> 1]));
}

export function touch(lab, type, at, radius, more = {}) {
  const reach = lab.plane.grain.map((size) => size * radius * lab.plane.zoom);
  return { type, at, reach, target: lab.target, ...more };
}

// What one press does: `move` on each movement once it is a drag, and `click` if it never becomes one.
function begin(lab, event, start) {
  const { plane, link } = lab;
  const stroke = lab.newStroke();
  const tool = event.button === 1 ? "pan" : lab.tool;
  const finger = event.pointerType === "touch" ? 1.7 : 1;
  const radius = RADIUS[tool] * finger;
  const ghost = plane.element.querySelector(".knn-ghost");
  const report = (type, pixel, more, merge) =>
    link.report(touch(lab, type, plane.placeOf(pixel), radius, { stroke, ...more }), merge);
  const carry = (kind, pixel) => {
    Object.assign(ghost.dataset, { kind, stroke });
    place(ghost, pixel);
  };
  const moveQuery = (pixel) => {
    carry("query", pixel);
    plane.isQueryHeld = true;
    report("query", pixel, {}, true);
  };

  if (tool === "pan") return { move: (pixel, last) => pan(lab, last, pixel) };
  if (tool === "query") return { move: moveQuery, click: () => report("query", start, { is_click: true }) };
  if (tool !== "draw") {
    let last = start;
    report(tool, start);
    const spacing = radius / (tool === "spray" ? 4 : 2);
    return {
      move(pixel) {
        for (let far; (far = apart(pixel, last)) >= spacing; ) {
          last = last.map((value, side) => value + ((pixel[side] - value) * spacing) / far);
          report(tool, last);
        }
      },
    };
  }
  const click = () => report("add", start);
  const held = (from) => (pixel) => pixel.map((value, side) => value + from[side] - start[side]);
  const query = plane.queryPlace && plane.pixelAt(plane.queryPlace);
  if (query && apart(query, start) <= QUERY_RADIUS * finger * plane.zoom) {
    return { click, move: (pixel) => moveQuery(held(query)(pixel)) };
  }
  let at = plane.pointNear(start, radius * plane.zoom);
  // A hand that slips while clicking on empty space still meant to add a point.
  if (!at) return { click, end: click };
  const follow = held(plane.pixelAt(at));
  return {
    click,
    move(pixel) {
      const to = plane.placeOf(follow(pixel));
      carry("point", follow(pixel));
      link.report(touch(lab, "move", at, radius, { stroke, to }), true);
      at = to;
    },
  };
}

export function watchMap(lab) {
  const { plane } = lab;
  const { element } = plane;
  const brush = element.querySelector(".knn-brush");
  const fingers = new Map();
  let press = null;

  element.addEventListener("pointerdown", (event) => {
    const start = plane.pixelOf(event);
    // A click that closes a popover is not meant for the map.
    if (document.querySelector("[data-testid=stPopoverButton][aria-expanded=true], .knn-popover:popover-open")) return;
    if (event.button > 1 || !plane.figure || !plane.isInside(start)) return;
    element.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, start);
    press = fingers.size > 1 ? null : { start, last: start, ...begin(lab, event, start) };
    lab.isHolding = true;
  });
  // Focus is for the keyboard: after a click, the arrow keys should still turn a lesson's pages.
  element.addEventListener("mousedown", (event) => {
    event.preventDefault();
    document.activeElement?.blur();
  });
  element.addEventListener("pointermove", (event) => {
    const pixel = plane.pixelOf(event);
    brush.style.setProperty("--radius", `${RADIUS[lab.tool] * plane.zoom}px`);
    place(brush, pixel);
    if (!fingers.has(event.pointerId)) {
      const query = plane.queryPlace && plane.pixelAt(plane.queryPlace);
      const isOver = query && (apart(query, pixel) <= QUERY_RADIUS * plane.zoom || plane.pointNear(pixel, RADIUS.draw));
      element.classList.toggle("knn-over-marker", Boolean(isOver));
      return;
    }
    const before = fingers.get(event.pointerId);
    fingers.set(event.pointerId, pixel);
    if (fingers.size === 2) {
      const other = [...fingers].find(([id]) => id !== event.pointerId)[1];
      const middle = (finger) => finger.map((value, side) => (value + other[side]) / 2);
      pan(lab, middle(before), middle(pixel));
      zoomAt(lab, middle(pixel), Math.max(apart(before, other), 1) / Math.max(apart(pixel, other), 1));
    } else if (press && (press.isDrag ||= apart(pixel, press.start) > (event.pointerType === "touch" ? 8 : 3))) {
      press.move?.(pixel, press.last);
      press.last = pixel;
    }
  });
  const release = (event) => {
    if (!fingers.delete(event.pointerId)) return;
    if (press && event.type === "pointerup") (press.isDrag ? press.end : press.click)?.();
    [press, lab.isHolding] = [null, false];
    lab.drawSoon();
  };
  element.addEventListener("pointerup", release);
  element.addEventListener("pointercancel", release);
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    zoomAt(lab, plane.pixelOf(event), Math.exp(Math.max(-300, Math.min(300, pixels)) * 0.0015));
  }, { passive: false });
}

// Calls what `start` returns, for the press itself and for each movement until it ends.
function watchStrokes(element, start) {
  element.addEventListener("pointerdown", (event) => {
    const follow = event.button === 0 && start(event);
    if (!follow) return;
    element.setPointerCapture(event.pointerId);
    element.onpointermove = follow;
    element.onlostpointercapture = () => (element.onpointermove = null);
    follow(event);
  });
}

export function watchChart(lab, chart) {
  watchStrokes(chart, () => {
    const { meta, margin, xaxis } = lab.parts.chart?.layout ?? {};
    const stroke = lab.newStroke();
    return meta && ((event) => {
      const { left, width } = chart.getBoundingClientRect();
      const share = (event.clientX - left - margin.l) / (width - margin.l - margin.r);
      const k = 10 ** (meta.power * (xaxis.range[0] + share * (xaxis.range[1] - xaxis.range[0])));
      lab.setK(Math.min(Math.round(k), meta.last), stroke);
    });
  });
}

export function watchPad(lab, board) {
  watchStrokes(board, (down) => {
    const pad = down.target.closest(".knn-pad")?.getBoundingClientRect();
    const stroke = lab.newStroke();
    let last = null;
    return pad && ((event) => {
      const to = [(event.clientX - pad.left) / pad.width, (event.clientY - pad.top) / pad.height];
      const [from, dabs] = last ? [last, Math.floor(apart(last, to) * 24)] : [to, 1];
      for (let dab = 1; dab <= dabs; dab++) {
        last = from.map((value, side) => value + ((to[side] - value) * dab) / dabs);
        lab.link.report({ type: "paint", at: last, rubbing: lab.tool === "erase", stroke });
      }
    });
  });
}
