// The list of neighbours and the map point at each other, and a marker that is hovered or tapped shows its card.

const HOVER_MS = 350;
const SPARE_RANKS = 8;

export class Records {
  focus = { row: null, first: 0, listed: 20 }; // what the server is to send

  constructor(lab) {
    this.lab = lab;
    [this.list, this.card, this.spot] = [".knn-detail", ".knn-card", ".knn-spot"].map((name) => lab.find(name));
    this.list.addEventListener("pointerover", ({ target }) => {
      const { row, place } = target.closest("[data-row]")?.dataset ?? {};
      this.highlight(row && { row: Number(row), place: JSON.parse(place) });
    });
    this.list.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && this.highlight(null));
    this.list.addEventListener("scroll", () => this.followScrolling(), { passive: true });
  }

  ask(changes) {
    if (Object.entries(changes).every(([name, value]) => this.focus[name] === value)) return;
    Object.assign(this.focus, changes);
    this.lab.link.report({ type: "resize" }, true);
  }

  // `marker` is a row and its place, or null. A mouse has to rest first, or cards would flash as it passes.
  pointAt(marker, delay = HOVER_MS) {
    if (marker?.row === this.marker?.row && delay) return;
    this.highlight(marker);
    if (marker) this.timer = setTimeout(() => this.ask({ row: marker.row }), delay);
  }

  highlight(marker) {
    clearTimeout(this.timer);
    this.marker = marker;
    this.focus.row = null; // The next batch says so. Until then the card is only hidden.
    this.draw();
  }

  // The list holds only the ranks around those in sight, so that it can be of any length.
  followScrolling() {
    const rank = this.list.querySelector("tbody[data-row]");
    if (!rank) return;
    const [table, height] = [rank.parentElement, rank.getBoundingClientRect().height];
    const above = this.list.getBoundingClientRect().top - table.getBoundingClientRect().top;
    const first = Math.max(Math.floor(above / height / SPARE_RANKS) - 1, 0) * SPARE_RANKS;
    this.ask({ first, listed: Math.min(Math.ceil(this.list.clientHeight / height) + 3 * SPARE_RANKS, 200) });
  }

  draw() {
    const { marker, card, spot, list, lab } = this;
    const pixel = marker && lab.plane.pixelAt(marker.place);
    spot.hidden = !(pixel && lab.plane.isInside(pixel));
    card.hidden = spot.hidden || this.focus.row === null || card.firstElementChild?.dataset.row !== String(marker.row);
    list.querySelector(".knn-pointed")?.classList.remove("knn-pointed");
    if (!marker) return;
    list.querySelector(`[data-row="${marker.row}"]`)?.classList.add("knn-pointed");
    spot.style.translate = `${pixel[0]}px ${pixel[1]}px`;
    if (card.hidden) return;
    const [room, size] = [[lab.plane.width, lab.plane.height], [card.offsetWidth, card.offsetHeight]];
    const [x, y] = pixel.map((at, side) => (at + 16 + size[side] <= room[side] ? at + 16 : Math.max(at - 16 - size[side], 0)));
    card.style.translate = `${x}px ${y}px`;
  }
}
