// Paints scatter traces on a canvas. Plotly takes about 10 ms for each redraw, which halves the rate of a drag.

const DASHES = { dash: [3, 3], dot: [1, 1], dashdot: [3, 1, 1, 1] }; // as in Plotly's keys and saved figures

function outline(corners, size) {
  const path = new Path2D();
  if (corners) for (const [x, y] of corners) path.lineTo(x * size, y * size);
  else path.arc(0, 0, size / 2, 0, 2 * Math.PI);
  path.closePath();
  return path;
}

function paintLine(pen, pixels, { line, fill, fillcolor }) {
  pen.beginPath();
  pixels.forEach((pixel, i) => pixel && (pixels[i - 1] ? pen.lineTo(...pixel) : pen.moveTo(...pixel)));
  Object.assign(pen, { strokeStyle: line.color, lineWidth: line.width, fillStyle: fillcolor });
  pen.setLineDash(DASHES[line.dash]?.map((length) => length * Math.max(line.width, 3)) ?? []);
  if (fill) pen.fill();
  if (line.width) pen.stroke();
}

function paintMarkers(pen, pixels, { symbol = "circle", size, color, line = {} }, shapes) {
  const isOpen = symbol.endsWith("-open");
  const path = outline(shapes[symbol.replace("-open", "")], size);
  const origin = pen.getTransform();
  const use = (ink) => Object.assign(pen, { fillStyle: ink, strokeStyle: isOpen ? ink : line.color, lineWidth: line.width });
  if (!Array.isArray(color)) use(color);
  pixels.forEach(([x, y], i) => {
    if (Array.isArray(color)) use(color[i]);
    pen.setTransform(origin.a, 0, 0, origin.d, origin.e + x * origin.a, origin.f + y * origin.d);
    if (!isOpen) pen.fill(path);
    if (line.width) pen.stroke(path);
  });
  pen.setTransform(origin);
}

function paintText(pen, pixels, { text, textfont }, { family, paper }) {
  const font = `${textfont.weight} ${textfont.size}px ${family}`;
  Object.assign(pen, { font, fillStyle: textfont.color, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { strokeStyle: paper, lineWidth: 3 }); // a rim that keeps it legible over lines
  pixels.forEach(([x, y], i) => {
    pen.strokeText(text[i], x, y + 1);
    pen.fillText(text[i], x, y + 1);
  });
}

// `area` is the canvas's left, top, width and height, and `pixelAt` finds a place within it.
export function paint(canvas, traces, { area, pixelAt, shapes, writing }) {
  const [[left, top, width, height], ratio] = [area, devicePixelRatio];
  if (canvas.placed !== String([area, ratio])) {
    Object.assign(canvas, { width: Math.round(width * ratio), height: Math.round(height * ratio), placed: String([area, ratio]) });
    canvas.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
  }
  const pen = canvas.getContext("2d");
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  for (const trace of traces) {
    const pixels = trace.x.map((x, i) => (x === null ? null : pixelAt(x, trace.y[i])));
    pen.save();
    Object.assign(pen, { globalAlpha: trace.opacity ?? 1, lineJoin: "round" });
    if (trace.mode === "lines") paintLine(pen, pixels, trace);
    else if (trace.marker?.color) paintMarkers(pen, pixels, trace.marker, shapes);
    if (trace.text) paintText(pen, pixels, trace, writing);
    pen.restore();
  }
}
