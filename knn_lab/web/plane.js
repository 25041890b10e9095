// One map in four sheets (regions, axes, points, query), so that a change to one redraws no other.

import { paint } from "./paint.js";

const MARGIN = { l: 50, r: 6, t: 4, b: 38 };
const LARGE_MARGIN = { l: 70, r: 8, t: 2, b: 48 };
export const CONFIG = { staticPlot: true, typesetMath: false };

// An image is decoded before it is shown, or the map would blink.
export async function decode(image) {
  image.element = Object.assign(new Image(), { src: image.source, alt: "" });
  await image.element.decode().catch(() => {});
}

export class Plane {
  box = [0, 1, 0, 1];
  zoom = 1;
  width = 0;
  height = 0;
  drawn = {};
  marks = [];

  constructor(element) {
    this.element = element;
    [this.layers, this.axes, this.points, this.overlay] = element.children;
  }

  get margin() {
    return this.zoom > 1 ? LARGE_MARGIN : MARGIN;
  }

  // Reading a size makes the browser lay the page out, so it is done once for each picture.
  measure() {
    [this.width, this.height] = [this.element.clientWidth, this.element.clientHeight];
  }

  get size() {
    const { l, r, t, b } = this.margin;
    return [Math.max(this.width - l - r, 50), Math.max(this.height - t - b, 50)];
  }

  // The map's units for each pixel, along each axis.
  get grain() {
    const [[left, right, bottom, top], [width, height]] = [this.box, this.size];
    return [(right - left) / width, (top - bottom) / height];
  }

  pixelOf(event) {
    const corner = this.element.getBoundingClientRect();
    return [event.clientX - corner.left, event.clientY - corner.top];
  }

  isInside([x, y]) {
    const [{ l, t }, [width, height]] = [this.margin, this.size];
    return x >= l && x <= l + width && y >= t && y <= t + height;
  }

  nearestInside(pixel) {
    const corner = [this.margin.l, this.margin.t];
    return pixel.map((value, side) => Math.min(Math.max(value, corner[side] + 1), corner[side] + this.size[side] - 1));
  }

  // Digits finer than a tenth of a pixel would only lengthen links.
  placeOf([x, y]) {
    const [{ l, t }, grain] = [this.margin, this.grain];
    return [this.box[0] + (x - l) * grain[0], this.box[3] - (y - t) * grain[1]].map((value, side) => {
      const digits = Math.max(Math.ceil(-Math.log10(grain[side] / 10)), 0);
      return digits > 100 ? value : Number(value.toFixed(digits));
    });
  }

  pixelAt([x, y]) {
    const [{ l, t }, grain] = [this.margin, this.grain];
    return [l + (x - this.box[0]) / grain[0], t + (this.box[3] - y) / grain[1]];
  }

  get queryPlace() {
    const marker = this.query?.find((trace) => trace.meta === "query");
    return marker && [marker.x[0], marker.y[0]];
  }

  // Whether the pointer is on the query, or on its badge where that stands aside.
  isOnQuery(pixel, radius) {
    return Boolean(this.query?.some(({ meta, marker, x, y }) => {
      const [across, down] = marker && ["query", "badge"].includes(meta) ? this.pixelAt([x[0], y[0]]) : [];
      return Math.hypot(across - pixel[0], down - pixel[1]) <= radius * this.zoom;
    }));
  }

  // The row and the place of the marker under the pointer, if there is one.
  pointNear(pixel, radius) {
    const [[x, y], [wide, high]] = [this.placeOf(pixel), this.grain];
    let found = null;
    for (const trace of this.figure?.data.filter((one) => one.meta === "points") ?? []) {
      trace.x.forEach((px, i) => {
        const apart = Math.hypot((px - x) / wide, (trace.y[i] - y) / high);
        if (apart <= radius) [found, radius] = [{ row: trace.customdata[i], place: [px, trace.y[i]] }, apart];
      });
    }
    return found;
  }

  layout() {
    const { layout } = this.figure;
    return {
      ...layout,
      width: this.width,
      height: this.height,
      margin: { ...this.margin, autoexpand: false },
      xaxis: { ...layout.xaxis, type: "linear", range: this.box.slice(0, 2) },
      yaxis: { ...layout.yaxis, type: "linear", range: this.box.slice(2) },
    };
  }

  draw() {
    if (!this.figure || !this.width) return;
    const { figure, images, query, drawn, isQueryHeld, marks } = this;
    const [frame, axes] = [[...this.box, ...this.size, devicePixelRatio].join(), JSON.stringify(figure.layout)];
    const hasMoved = frame !== drawn.frame;
    if (hasMoved || images !== drawn.images) this.drawLayers();
    if (hasMoved || axes !== drawn.axes) Plotly.react(this.axes, [], this.layout(), CONFIG);
    if (hasMoved || figure !== drawn.figure) paint(this.points, (this.element.traces = figure.data), this.sheet);
    if (hasMoved || query !== drawn.query || isQueryHeld !== drawn.isQueryHeld || marks !== drawn.marks) {
      this.element.marks = marks;
      paint(this.overlay, [...query.filter((trace) => !isQueryHeld || !["query", "badge"].includes(trace.meta)), ...marks], this.sheet);
    }
    this.drawn = { frame, axes, figure, images, query, isQueryHeld, marks };
  }

  get sheet() {
    const [{ l, t }, [left, , , top], [wide, high]] = [this.margin, this.box, this.grain];
    const pixelAt = (x, y) => [(x - left) / wide, (top - y) / high];
    const writing = { family: this.figure.layout.font.family, paper: this.figure.paper };
    return { area: [l, t, ...this.size], pixelAt, shapes: this.shapes, writing };
  }

  drawLayers() {
    const { l, r, t, b } = this.margin;
    const [wide, high] = this.grain;
    this.layers.style.inset = `${t}px ${r}px ${b}px ${l}px`;
    this.layers.replaceChildren(...this.images.map(({ element, x, y, sizex, sizey }) => {
      const [left, top] = this.pixelAt([x, y]);
      element.style.cssText = `left:${left - l}px;top:${top - t}px;width:${sizex / wide}px;height:${sizey / high}px`;
      return element;
    }));
  }
}
