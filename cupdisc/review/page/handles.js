// The handles on the disc and the cup, for a pointer and for the keyboard.

import { setAttributes, svg } from "page/dom.js";
import { ARROWS } from "page/look.js";
import * as shapes from "editor/shapes.js";

const { along, angleOf, centreOf, length, minus, projected } = shapes;
const PLACES = ["top", "upper right", "right", "lower right", "bottom", "lower left", "left", "upper left"];
const EIGHTH = Math.PI / 4;
const [CORNER_REACH, LINE_REACH] = [1.35 * EIGHTH, 0.75 * EIGHTH];
const SCALE_GAP = 24; // pixels of the screen between a curve and the handle that scales it
const NUDGE = 1 / 200; // of the disc's size, for each press of an arrow

export class Handles {
  /** The part that was last touched, which has the handle to move it. */
  active = "cup";
  #curves = null;
  #handles = [];
  #nudged = false;

  /** `onpreview` gets the curves during a change, and `oncommit` at its end. */
  constructor(stage, { onpreview, oncommit }) {
    Object.assign(this, { stage, onpreview, oncommit });
    for (const part of ["cup", "disc"]) {
      this.#add(part, "move", "move", 0, "path", {
        d: "M0-9l3 4H1v4h4v-2l4 3-4 3V1H1v4h2l-3 4-3-4h2V1h-4v2l-4-3 4-3v2h4v-4h-2z",
      });
      this.#add(part, "scale", "scale", EIGHTH, "rect", { x: -5, y: -5, width: 10, height: 10 });
      PLACES.forEach((place, at) => {
        this.#add(part, at % 2 ? "corner" : "side", place, (at - 2) * EIGHTH, "circle", {
          r: at % 2 ? 3.5 : 5,
        });
      });
    }
    stage.addEventListener("view", () => this.#place());
    addEventListener("keyup", () => this.finishNudging());
  }

  /** `curves` has a `disc` and perhaps a `cup`. With null, there are no handles. */
  show(curves) {
    this.#curves = curves;
    this.#place();
  }

  focus(part) {
    this.active = part;
    this.#place();
    this.#handles.find((handle) => handle.part === part && handle.kind === "side").node.focus({
      focusVisible: true,
    });
  }

  /** Of the active part. */
  smooth() {
    if (!this.#curves) return;
    const part = this.#curves[this.active] ? this.active : "disc";
    this.oncommit(this.#changed(this.#curves, { part, kind: "smooth" }, [0, 0]));
  }

  finishNudging() {
    if (!this.#nudged) return;
    this.#nudged = false;
    this.oncommit(this.#curves);
  }

  /** The drag that starts at a point, if a handle or a curve is near enough. */
  grab(start, event) {
    const handle = this.#curves &&
      this.#nearest(start, (event.pointerType === "touch" ? 24 : 12) / this.stage.view.scale);
    if (!handle) return null;
    const before = this.#curves;
    this.active = handle.part;
    this.#place();
    const stop = () => {
      this.stage.element.classList.remove("dragging");
      handle.node?.classList.remove("held");
      this.stage.element.focus();
    };
    return {
      move: (point) => {
        // A tap that trembles is no correction.
        if (this.#curves === before && length(minus(point, start)) * this.stage.view.scale < 2) return;
        this.stage.element.classList.add("dragging");
        handle.node?.classList.add("held");
        this.onpreview(this.#changed(before, handle, minus(point, start)));
      },
      end: () => {
        stop();
        if (this.#curves !== before) this.oncommit(this.#curves);
      },
      cancel: () => {
        stop();
        this.onpreview(before);
      },
    };
  }

  #add(part, kind, name, angle, tag, attributes) {
    const label = { tabindex: 0, role: "button", "aria-label": `${part}: ${name}` };
    const node = svg(tag, { class: `handle ${part} ${kind}`, ...label, ...attributes });
    const handle = { part, kind, angle, node };
    node.onfocus = () => {
      this.active = part;
      this.#place();
    };
    node.onblur = () => this.finishNudging();
    node.onkeydown = (event) => this.#key(handle, event);
    this.#handles.push(handle);
    this.stage.overlay.append(node);
  }

  #key(handle, event) {
    if (event.key === "Escape") {
      this.stage.element.focus();
    } else if (ARROWS[event.key]) {
      const step = Math.max(shapes.squareOf(this.#curves.disc)[2] * NUDGE, 0.5) * (event.shiftKey ? 5 : 1);
      this.#nudged = true;
      this.onpreview(this.#changed(this.#curves, handle, ARROWS[event.key].map((sign) => sign * step)));
    } else return;
    event.preventDefault();
  }

  #changed(curves, { part, kind, angle }, shift) {
    const [curve, distance] = [curves[part], projected(shift, angle)];
    const change = {
      smooth: () => shapes.smoothed(curve),
      move: () => shapes.moved(curve, shift),
      scale: () => shapes.scaled(curve, 1 + distance / shapes.radiiOf(curve)(angle)),
      side: () => shapes.stretched(curve, angle, distance),
      corner: () => shapes.bulged(curve, angle, distance, CORNER_REACH),
      line: () => shapes.bulged(curve, angle, distance, LINE_REACH),
    };
    const { disc, cup } = { ...curves, [part]: change[kind]() };
    return { disc, cup: cup && shapes.inside(cup, disc) };
  }

  #nearest(point, reach) {
    const parts = ["disc", "cup"].filter((part) => this.#curves[part]);
    const handles = this.#handles.filter(({ at }) => at).map((
      handle,
    ) => [handle, length(minus(handle.at, point))]);
    const lines = parts.map((part) => {
      const offset = minus(point, centreOf(this.#curves[part]));
      const angle = angleOf(offset);
      return [
        { part, kind: "line", angle },
        Math.abs(length(offset) - shapes.radiiOf(this.#curves[part])(angle)),
      ];
    });
    // Where the cup lies on the disc's edge, the active part is meant.
    const rank = ([handle, distance]) => distance + (handle.part === this.active ? 0 : reach / 4);
    const best = (pairs, most) =>
      pairs.filter((pair) => pair[1] < most).sort((a, b) => rank(a) - rank(b))[0]?.[0];
    return best(handles, reach) ?? best(lines, 0.7 * reach);
  }

  #place() {
    const active = this.#curves?.[this.active] ? this.active : "disc";
    for (const part of ["disc", "cup"]) {
      const curve = this.#curves?.[part];
      const [centre, radii] = curve ? [centreOf(curve), shapes.radiiOf(curve)] : [];
      for (const handle of this.#handles.filter((each) => each.part === part)) {
        const { kind, angle, node } = handle;
        const isShown = curve && (part === active || kind !== "move");
        const gap = kind === "scale" ? SCALE_GAP / this.stage.view.scale : 0;
        handle.at = isShown && (kind === "move" ? centre : along(centre, angle, radii(angle) + gap));
        node.style.display = isShown ? "" : "none";
        if (isShown) setAttributes(node, { transform: `translate(${this.stage.toScreen(handle.at)})` });
      }
    }
  }
}
