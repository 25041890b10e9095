// A chart. Against k, Plotly draws only its axes and key, which seldom change, and the curves are painted over them.

import { paint } from "./paint.js";
import { CONFIG } from "./plane.js";

export class Chart {
  drawn = {};

  constructor(element) {
    this.element = element;
    [this.axes, this.curves] = ["div", "canvas"].map((name) => element.appendChild(document.createElement(name)));
  }

  measure() {
    this.size = { width: this.element.clientWidth, height: this.element.clientHeight };
  }

  draw(figure, shapes) {
    const frame = [this.size.width, this.size.height, devicePixelRatio].join();
    if (!figure || !this.size.width || (figure === this.drawn.figure && frame === this.drawn.frame)) return;
    const isAgainstK = Boolean(figure.layout.meta);
    const { data, layout } = isAgainstK ? withoutCurves(figure) : figure;
    const axes = JSON.stringify([frame, data, layout]);
    if (axes !== this.drawn.axes) Plotly.react(this.axes, data, { ...structuredClone(layout), ...this.size }, CONFIG);
    this.paintCurves(isAgainstK ? [...figure.layout.shapes.map(upright(layout)), ...figure.data] : [], layout, shapes);
    this.drawn = { figure, frame, axes };
  }

  paintCurves(traces, { margin, xaxis, yaxis }, shapes) {
    const { width, height } = this.size;
    const share = (value, [low, high]) => (value - low) / (high - low);
    this.pixelAt = (x, y) => [
      margin.l + share(Math.log10(x), xaxis.range) * (width - margin.l - margin.r),
      height - margin.b - share(y, yaxis.range) * (height - margin.t - margin.b),
    ];
    paint(this.curves, traces, { area: [0, 0, width, height], pixelAt: this.pixelAt, shapes });
  }
}

function withoutCurves({ data, layout }) {
  const keys = layout.showlegend ? data.filter(({ name }) => name) : [];
  return { data: keys.map((trace) => ({ ...trace, x: [null], y: [null] })), layout: { ...layout, shapes: [] } };
}

const upright = ({ yaxis }) => ({ x0, line }) => ({ mode: "lines", x: [x0, x0], y: yaxis.range, line });
