// Mouse, pen and touch on the map, reported as gestures in the map's units.

import { apart, watchPresses } from "./presses.js";

const RADIUS = { draw: 9, query: 9, spray: 34, erase: 16, relabel: 16, pan: 9 };
const QUERY_RADIUS = 14;
const HOLD_MS = 200;
const place = (element, [x, y]) => (element.style.translate = `${x}px ${y}px`);

export function zoomAt(lab, pixel, factor) {
  const [[x, y], [left, right, bottom, top]] = [lab.plane.placeOf(pixel), lab.plane.box];
  const box = [x + (left - x) * factor, x + (right - x) * factor, y + (bottom - y) * factor, y + (top - y) * factor];
  const isUsable = (low, high) => high - low > Math.max(Math.abs(low) * 1e-13, 1e-90) && high - low < 1e90;
  if (isUsable(box[0], box[1]) && isUsable(box[2], box[3])) lab.look(box);
}

function pan(lab, from, to) {
  const [wide, high] = lab.plane.grain;
  const shift = [(from[0] - to[0]) * wide, (to[1] - from[1]) * high];
  lab.look(lab.plane.box.map((edge, i) => edge + shift[i >> 1]));
}

export function touch(lab, type, at, radius, more = {}) {
  const reach = lab.plane.grain.map((size) => size * radius * lab.plane.zoom);
  return { type, at, reach, box: lab.plane.box, target: lab.target, ...more };
}

// What one press on the map does. See presses.js.
function begin(lab, event, start, stroke) {
  const { plane, link } = lab;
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
  const moveQuery = (to) => {
    const pixel = plane.nearestInside(to);
    carry("query", pixel);
    plane.isQueryHeld = true;
    report("query", pixel, {}, true);
  };

  if (tool === "pan") return { move: (pixel, last) => pan(lab, last, pixel) };
  if (tool === "query") return { move: moveQuery, click: () => report("query", start, { is_click: true }) };
  if (tool !== "draw") {
    let last = start;
    const spacing = radius / (tool === "spray" ? 4 : 2);
    return {
      down: () => report(tool, start),
      move(pixel) {
        for (let far; (far = apart(pixel, last)) >= spacing; ) {
          last = last.map((value, side) => value + ((pixel[side] - value) * spacing) / far);
          if (plane.isInside(last)) report(tool, last);
        }
      },
    };
  }
  const marker = plane.pointNear(start, radius * plane.zoom);
  const click = () => {
    const isAsking = marker && finger > 1;
    report(isAsking ? "tap" : "add", start);
    if (isAsking) lab.records.pointAt(marker, 0);
  };
  const held = (from) => (pixel) => pixel.map((value, side) => value + from[side] - start[side]);
  const query = plane.queryPlace && plane.pixelAt(plane.queryPlace);
  if (plane.isOnQuery(start, QUERY_RADIUS * finger)) {
    return { click, move: (pixel) => moveQuery(held(query)(pixel)) };
  }
  let at = marker?.place;
  if (!at) return { click };
  const grip = held(plane.pixelAt(at));
  const follow = (pixel) => plane.nearestInside(grip(pixel));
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
  // Where the page scrolls, a finger rests for a moment before it edits upwards or downwards.
  const scrolls = (isSideways, age) => !isSideways && age < HOLD_MS && lab.tool !== "pan" && lab.root.offsetHeight > innerHeight;
  const onPress = (event, start, stroke) => {
    lab.records.highlight(null);
    return plane.figure && plane.isInside(start) && { ...begin(lab, event, start, stroke), scrolls };
  };
  watchPresses(lab, element, onPress, (before, pixel, other) => {
    const middle = (finger) => finger.map((value, side) => (value + other[side]) / 2);
    pan(lab, middle(before), middle(pixel));
    zoomAt(lab, middle(pixel), Math.max(apart(before, other), 1) / Math.max(apart(pixel, other), 1));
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
    if (lab.isHolding) return;
    const marker = plane.isInside(pixel) ? plane.pointNear(pixel, RADIUS.draw * plane.zoom) : null;
    const isOverQuery = plane.isOnQuery(pixel, QUERY_RADIUS);
    element.classList.toggle("knn-over-marker", Boolean(isOverQuery || marker));
    if (event.pointerType !== "touch") lab.records.pointAt(marker);
  });
  element.addEventListener("pointerleave", ({ pointerType }) => pointerType !== "touch" && lab.records.highlight(null));
  element.addEventListener("wheel", (event) => {
    if (lab.store.isGuest && !event.ctrlKey) return; // The wheel is for the page around a frame.
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    zoomAt(lab, plane.pixelOf(event), Math.exp(Math.max(-300, Math.min(300, pixels)) * 0.0015));
  }, { passive: false });
}

export function watchChart(lab, chart) {
  watchPresses(lab, chart, (event, start, stroke) => {
    const { meta, margin, xaxis } = lab.parts.chart?.layout ?? {};
    const width = chart.clientWidth - margin?.l - margin?.r;
    const move = ([x]) => {
      const k = 10 ** (meta.power * (xaxis.range[0] + ((x - margin.l) / width) * (xaxis.range[1] - xaxis.range[0])));
      lab.setK(Math.min(Math.round(k), meta.last), stroke);
    };
    // The star is wider than a step of k, and a press anywhere on it means the best k.
    const down = () => {
      const star = lab.parts.chart.data.find(({ marker }) => marker?.symbol === "star");
      const isOnStar = star && apart(lab.charts.chart.pixelAt(star.x[0], star.y[0]), start) <= star.marker.size * 0.7;
      return isOnStar ? lab.setK(Math.round(star.x[0] ** meta.power), stroke) : move(start);
    };
    return meta && event.button === 0 && { down, move, scrolls: (isSideways) => !isSideways };
  });
}

export function watchPad(lab, board) {
  watchPresses(lab, board, (event, start, stroke) => {
    const pad = event.target.closest(".knn-pad")?.getBoundingClientRect();
    const corner = board.getBoundingClientRect();
    let last = null;
    const move = ([x, y]) => {
      const to = [(x + corner.left - pad.left) / pad.width, (y + corner.top - pad.top) / pad.height];
      const [from, dabs] = last ? [last, Math.floor(apart(last, to) * 24)] : [to, 1];
      for (let dab = 1; dab <= dabs; dab++) {
        last = from.map((value, side) => value + ((to[side] - value) * dab) / dabs);
        lab.link.report({ type: "paint", at: last, rubbing: lab.tool === "erase", stroke });
      }
    };
    return pad && event.button === 0 && { down: () => move(start), move };
  });
}
