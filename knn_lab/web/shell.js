// The canvas's fixed markup. Elements with data-part are filled with what the server sends.

const ICONS = {
  draw: "M12 5v14M5 12h14",
  query: "M12 3v4M12 17v4M3 12h4M17 12h4M12 7a5 5 0 1 0 .01 0",
  spray: "M7 8h.01M12 5h.01M17 8h.01M12 12h.01M6 15h.01M18 14h.01M12 19h.01",
  erase: "M8 20l-5-5L14 4l7 7-9 9zM8 20h12M8 10l7 7",
  relabel: "M3 4h9l9 9-8 8-10-10zM8 9h.01",
  pan: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  undo: "M9 5l-5 5 5 5M4 10h10a5 5 0 0 1 0 10h-3",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  clear: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  save: "M12 4v11M7 11l5 5 5-5M5 20h14",
  present: "M3 4h18v12H3zM12 16v4M8 20h8",
  settings: "M4 7h16M4 12h16M4 17h16",
  tools: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  conceal: "M2 12c5-8 15-8 20 0c-5 8-15 8-20 0M12 10a2 2 0 1 0 .01 0M4 20L20 4",
  hide_query: "M12 5a7 7 0 1 0 .01 0M4 20L20 4",
  help: "M8.5 9a3.5 3.5 0 1 1 5 3.2c-1 .5-1.5 1.2-1.5 2.3M12 19h.01",
};

export const TOOLS = {
  draw: ["Draw", "d", "Click to add a point. Drag a point or the query to move it."],
  query: ["Query", "q", "Click or drag to place the query."],
  spray: ["Spray", "s", "Drag to scatter points."],
  erase: ["Erase", "e", "Drag over points to remove them."],
  relabel: ["Relabel", "l", "Drag over points to give them the chosen class or value."],
  pan: ["Pan", "m", "Drag to move the view. Scroll or pinch to zoom."],
};

const SHORTCUTS = [
  ...Object.values(TOOLS).map(([name, key]) => [key.toUpperCase(), name]),
  ["1 to 9", "Choose a class"],
  ["[ and ]", "Smaller and larger k"],
  ["Ctrl+Z, Ctrl+Y", "Undo, redo"],
  ["+, − and 0", "Zoom in, zoom out, fit the points"],
  ["A, H", "Hide or show the answer, and the query"],
  ["P", "Presentation mode"],
  ["← →, Page Up, Page Down", "Move through a lesson"],
  ["Tab to the map, then arrows", "Move the query; Shift goes faster"],
  ["Enter or Delete on the map", "Add or erase a point at the query"],
];

const icon = (name) => `<svg viewBox="0 0 24 24" aria-hidden="true" class="knn-icon-${name}"><path d="${ICONS[name]}"/></svg>`;
const tool = ([id, [name, key, hint]]) =>
  `<button type="button" data-tool="${id}" aria-label="${name}" title="${hint} (${key.toUpperCase()})">${icon(id)}<span>${name}</span></button>`;
const action = (name, label, attributes) =>
  `<button type="button" id="knn-${name}" aria-label="${label}" title="${label}" ${attributes}>${icon(name)}</button>`;
const press = (name, label) => action(name, label, `data-gesture='{"type":"press","button":"${name}"}'`);
const mode = (name, text, attributes) => `<button type="button" id="knn-${name}" ${attributes}>${icon(name)}<span>${text}</span></button>`;
const plots = `<div class="knn-layers"></div><div class="knn-axes"></div><canvas class="knn-points"></canvas><canvas></canvas>`;
const choice = (name, label, options) => `<label>${label} <select name="${name}">${Object.entries(options).map(([value, text]) =>
  `<option value="${value}">${text}</option>`).join("")}</select></label>`;
const SAVER = `
<form>
  ${choice("shows", "Show", { all: "Map and charts", map: "The map or board", chart: "The charts" })}
  ${choice("size", "For", { slide: "A 16:9 slide", column: "A column of print" })}
  ${choice("ink", "In", { colour: "Colour", dark: "Colour on dark", black: "Black and white" })}
</form>
<img alt="The figure as it will be saved">
<footer>
  <p class="knn-note" role="status"></p><button type="button" data-format="copy">Copy</button>
  <button type="button" data-format="png">Save as PNG</button><button type="button" data-format="svg">Save as SVG</button>
</footer>`;

export const dialog = (name, title, content) => `
<dialog id="knn-${name}" aria-label="${title}"><div class="knn-dialog">
  <header><h2>${title}</h2><button type="button" class="knn-close" aria-label="Close">×</button></header>${content}
</div></dialog>`;
const shortcut = ([keys, what]) => `<tr><th scope="row">${keys}</th><td>${what}</td></tr>`;

const EDITOR = `
<div class="knn-editor" hidden>
  <textarea data-text="text" rows="4" dir="auto"></textarea>
  <p class="knn-note">**bold**, *italic*, - list, $x^2$. The lab fills in {k}, {winner} and {loo}. The step keeps the scene as you leave it.</p>
  <div class="knn-steps" data-part="steps" role="group" aria-label="This step"></div>
  <div class="knn-form" data-part="kind"></div>
  <textarea data-text="choices" rows="3" aria-label="The choices, one on each line" placeholder="The choices, one on each line" dir="auto"></textarea>
  <div class="knn-form" data-part="question"></div>
  <div class="knn-checks" data-part="checks" role="status"></div>
  <details><summary>Controls under the text</summary><div class="knn-form" data-part="offered"></div></details>
</div>`;

const LESSON = `
<section class="knn-lesson" aria-label="Lesson">
  <input type="text" data-text="title" aria-label="The lesson's title" placeholder="Title" dir="auto">
  <div data-part="lesson" aria-live="polite"></div>
  <div class="knn-guess" data-part="guess" role="group" aria-label="Your answer"></div>
  <div class="knn-form" data-part="controls" role="group" aria-label="For this step"></div>
  ${EDITOR}
  <div class="knn-welcome">
    <p>k-NN labels the query (?) by a vote of its k nearest points. Try dragging it.</p>
    <button type="button" class="knn-primary" data-gesture='{"type":"visit","lesson":"1"}'>Start lesson 1</button>
    <button type="button" id="knn-explore">Just explore</button>
  </div>
</section>`;

const MAIN = `
<div class="knn-main">
  <div class="knn-toolbar">
    <div class="knn-tools" role="group" aria-label="Tool">${Object.entries(TOOLS).map(tool).join("")}</div>
    <div class="knn-actions">
      ${press("undo", "Undo")}${press("redo", "Redo")}${press("fit", "Fit the points")}${press("clear", "Clear")}
      ${press("conceal", "Hide the answer (A)")}${press("hide_query", "Hide the query (H)")}
      ${action("save", "Save a figure", 'data-opens="saves"')}
      ${action("help", "Shortcuts", 'data-opens="shortcuts"')}
    </div>
  </div>
  <div class="knn-top">
    <div class="knn-chips" data-part="chips" role="group" aria-label="What to draw"></div>
    <div class="knn-modes">
      ${mode("tools", "Tools", 'aria-pressed="false"')}${mode("settings", "Settings", "")}
      ${mode("present", "Present", 'aria-pressed="false" aria-label="Presentation mode" title="Presentation mode (P)"')}
    </div>
  </div>
  <div class="knn-titles"><div data-part="now"></div><div data-part="twin"></div></div>
  <div class="knn-maps">
    <div class="knn-map knn-plane" tabindex="0" role="application"
         aria-label="Map. Arrow keys move the query, Enter adds a point there, and Delete erases one.">
      ${plots}<div class="knn-ghost" aria-hidden="true"></div><div class="knn-brush"></div><div class="knn-spot" hidden></div>
    </div>
    <div class="knn-twin knn-plane" role="img" aria-label="A second map, to compare">${plots}</div>
    <div class="knn-board" data-part="board" tabindex="0" role="group" aria-label="The query and its neighbours"></div>
    <div class="knn-card" data-part="card" role="tooltip" hidden></div>
    <div class="knn-message" data-part="message" role="alert"></div>
    <div class="knn-notice" role="status" hidden>
      <span></span><button type="button" data-opens="recent">Show</button>
      <button type="button" id="knn-notice-close" aria-label="Dismiss">×</button>
    </div>
    <progress class="knn-progress" max="1" aria-label="Still working" hidden></progress>
  </div>
  <div class="knn-foot">
    <p class="knn-note" data-part="key"></p>
    <p class="knn-note" data-part="count"></p><p class="knn-note" data-part="note"></p><p class="knn-note knn-hint"></p>
  </div>
</div>`;

const ANSWER = `
<div class="knn-answer">
  <div class="knn-k">
    <label>k <input type="number" min="1" step="1" required aria-label="k"></label>
    <input type="range" min="0" max="1" step="any" aria-label="k, the number of neighbours">
  </div>
  <p class="knn-verdict" data-part="verdict"></p>
  <p class="knn-spoken" role="status"></p>
</div>`;

const SIDE = `
<div class="knn-side">
  <div data-part="vote"></div>
  <div class="knn-fields" role="group" aria-label="Query"></div>
  <div class="knn-slice" data-part="slice"></div>
  <div class="knn-detail" data-part="detail" tabindex="0" role="group" aria-label="Details of the vote"></div>
  <div class="knn-histogram" role="img" aria-label="Histogram of distances from the query"></div>
  <div data-part="chart"></div>
  <div class="knn-chart" role="img" aria-label="Chart. Where it runs along k, a click sets k."></div>
</div>`;

export const SHELL = `
<div class="knn-stage"><div class="knn-first">${LESSON}${MAIN}${ANSWER}</div>${SIDE}</div>
${dialog("saves", "Save a figure", SAVER)}
${dialog("shortcuts", "Shortcuts", `<table>${SHORTCUTS.map(shortcut).join("")}</table>`)}
${dialog("recent", "Recent work", `<ul></ul><footer><p class="knn-note"></p><button type="button" id="knn-forget-all">Forget all</button></footer>`)}`;
