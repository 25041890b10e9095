// Paints scatter traces on a canvas. Plotly takes about 10 ms for each redraw, which halves the rate of a drag.

const DASHES = { dash: [4, 3], dot: [1, 2] };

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
  pen.setLineDash(DASHES[line.dash]?.map((length) => length * line.width) ?? []);
  if (fill) pen.fill();
  pen.stroke();
}

function paintMarkers(pen, pixels, { symbol = "circle", size, color, line }, shapes) {
  const isOpen = symbol.endsWith("-open");
  const path = outline(shapes[symbol.replace("-open", "")], size);
  const origin = pen.getTransform();
  const use = (ink) => Object.assign(pen, { fillStyle: ink, strokeStyle: isOpen ? ink : line.color, lineWidth: line.width });
  if (!Array.isArray(color)) use(color);
  pixels.forEach(([x, y], i) => {
    if (Array.isArray(color)) use(color[i]);
    pen.setTransform(origin.a, 0, 0, origin.d, origin.e + x * origin.a, origin.f + y * origin.d);
    if (!isOpen) pen.fill(path);
    pen.stroke(path);
  });
  pen.setTransform(origin);
}

function paintText(pen, pixels, { text, textfont, textposition, marker }, family) {
  const font = `${textfont.weight} ${textfont.size}px ${family}`;
  const rise = textposition ? marker.size / 2 + textfont.size * 0.6 : -1;
  Object.assign(pen, { font, fillStyle: textfont.color, textAlign: "center", textBaseline: "middle" });
  pixels.forEach(([x, y], i) => pen.fillText(text[i], x, y - rise));
}

export function paint(canvas, traces, plane) {
  const [{ l, t }, [width, height], ratio] = [plane.margin, plane.size, devicePixelRatio];
  const [wide, high] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== wide || canvas.height !== high) Object.assign(canvas, { width: wide, height: high });
  canvas.style.cssText = `left:${l}px;top:${t}px;width:${width}px;height:${height}px`;
  const pen = canvas.getContext("2d");
  const [[left, , , top], grain] = [plane.box, plane.grain];
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  for (const trace of traces) {
    const pixels = trace.x.map((x, i) => (x === null ? null : [(x - left) / grain[0], (top - trace.y[i]) / grain[1]]));
    pen.save();
    Object.assign(pen, { globalAlpha: trace.opacity ?? 1, lineJoin: "round" });
    if (trace.mode === "lines") paintLine(pen, pixels, trace);
    else if (trace.marker.color) paintMarkers(pen, pixels, trace.marker, plane.shapes);
    if (trace.text) paintText(pen, pixels, trace, plane.figure.layout.font.family);
    pen.restore();
  }
}
