// Telling a deliberate press from a scroll, a pinch, or a click that only closes something.

const DOUBLE_CLICK_MS = 600;
const PINCH_MS = 600; // A second finger this soon after the first was always meant to join it.
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// Anything that a click elsewhere closes: a menu, a list, a dialog, or a drawer that lies over the lab.
function isSomethingOpen(root) {
  const isShown = (element) => element.getClientRects().length > 0;
  const overlays = document.querySelectorAll("[role=listbox], [role=menu], [role=dialog], dialog[open], [aria-haspopup][aria-expanded=true]");
  const drawers = [...document.querySelectorAll("[aria-controls][aria-expanded=true]")]
    .map((handle) => document.getElementById(handle.getAttribute("aria-controls"))?.getBoundingClientRect());
  return [...overlays].some(isShown) || drawers.some((drawer) => drawer?.right > root.getBoundingClientRect().left + 20);
}

// Sets `lab.isClosing` for each press. The second half of a double click is whatever the first was.
export function watchClosing(lab) {
  let last = { time: -Infinity };
  addEventListener("pointerdown", ({ timeStamp, clientX, clientY }) => {
    const place = [clientX, clientY];
    const isEcho = last.wasOpen && timeStamp - last.time < DOUBLE_CLICK_MS && apart(place, last.place) < 8;
    const isOpen = isSomethingOpen(lab.root);
    lab.isClosing = isEcho || isOpen;
    last = { time: timeStamp, place, wasOpen: isOpen };
  }, true);
}

// `begin(event, start, stroke)` says what a press does, or returns nothing to leave it alone:
//   down()              at once for a mouse, and for a finger once it is known to be no pinch or scroll
//   move(pixel, last)   on each movement once it is a drag
//   click()             if it never becomes one, or has no `move` and a mouse only slipped
//   scrolls(sideways, age)   whether a finger that starts to move means to scroll the page
export function watchPresses(lab, element, begin, pinch = () => {}) {
  const fingers = new Map();
  let press = null;
  const pixelOf = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const commit = () => {
    if (!press.isCommitted) press.down?.();
    press.isCommitted = true;
  };
  const abandon = ({ timeStamp }) => {
    if (press?.isCommitted && timeStamp - press.time < PINCH_MS) lab.link.report({ type: "takeback", stroke: press.stroke });
    press = null;
  };

  element.addEventListener("pointerdown", (event) => {
    if (lab.isClosing || event.button > 1) return;
    const [start, stroke] = [pixelOf(event), lab.newStroke()];
    const acts = fingers.size ? {} : begin(event, start, stroke);
    if (!acts) return;
    element.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, start);
    lab.isHolding = true;
    if (fingers.size > 1) return abandon(event);
    press = { ...acts, start, last: start, stroke, time: event.timeStamp, isTouch: event.pointerType === "touch" };
    if (!press.isTouch) commit();
  });
  element.addEventListener("pointermove", (event) => {
    const [before, pixel] = [fingers.get(event.pointerId), pixelOf(event)];
    if (!before) return;
    fingers.set(event.pointerId, pixel);
    if (fingers.size === 2) return pinch(before, pixel, [...fingers].find(([id]) => id !== event.pointerId)[1]);
    if (!press) return;
    const slack = press.isTouch ? 8 : press.move ? 3 : 20;
    if (!press.isDrag && apart(pixel, press.start) <= slack) return;
    const isSideways = Math.abs(pixel[0] - press.start[0]) > Math.abs(pixel[1] - press.start[1]);
    if (!press.move || (!press.isDrag && press.isTouch && press.scrolls?.(isSideways, event.timeStamp - press.time))) {
      press = null;
      return;
    }
    commit();
    press.move(pixel, press.last);
    Object.assign(press, { isDrag: true, last: pixel });
  });
  // The browser scrolls unless it is told that the fingers are taken.
  element.addEventListener("touchmove", (event) => {
    if (event.cancelable && (press?.move || fingers.size > 1)) event.preventDefault();
  }, { passive: false });
  const release = (event) => {
    if (!fingers.delete(event.pointerId)) return;
    if (event.type === "pointercancel") abandon(event);
    if (press && !press.isDrag) {
      commit();
      press.click?.();
    }
    [press, lab.isHolding] = [null, false];
    lab.drawSoon();
  };
  element.addEventListener("pointerup", release);
  element.addEventListener("pointercancel", release);
}
