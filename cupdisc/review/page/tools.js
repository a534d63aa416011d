// Pointing at the disc or the fovea, and drawing a disc and then a cup from nothing.

import { svg } from "page/dom.js";
import { bind } from "page/keys.js";
import { circle, length, minus, squareOf } from "editor/shapes.js";

const KEYBOARD = "or bring it to the cross with Shift+arrows and press Enter";
export const BY_CLICK = ["point", "fovea"];
const HINTS = {
  point: `Click the disc, ${KEYBOARD}.`,
  fovea: `Click the fovea, ${KEYBOARD}. If it is out of view, click beside the photo.`,
  disc: `Drag across the disc from edge to edge, ${KEYBOARD}.`,
  cup: "Drag across the cup from edge to edge, or press Enter. If there is none, choose No cup.",
};

export class Tools {
  /** "point", "fovea", "disc", "cup" or "". */
  tool = "";
  #cross = svg("path", { class: "crosshair", d: "M-12 0h24M0-12v24", display: "none" });

  /** `onpoint` gets a point and the tool; `onpreview` and `oncommit` get the tool and a circle. */
  constructor(viewer, { onchange, onpoint, onpreview, oncommit, disc }) {
    Object.assign(this, { viewer, onchange, onpoint, onpreview, oncommit, disc });
    const { stage } = viewer;
    stage.overlay.append(this.#cross);
    stage.addEventListener("view", () => {
      this.#cross.setAttribute("transform", `translate(${stage.toScreen([stage.view.x, stage.view.y])})`);
    });
    bind("Enter", () => this.tool && this.#use([stage.view.x, stage.view.y]));
  }

  choose(tool) {
    this.tool = tool;
    this.viewer.hint(HINTS[tool] ?? "");
    this.viewer.stage.element.classList.toggle("aiming", Boolean(tool));
    this.#cross.setAttribute("display", tool && tool !== "cup" ? "inline" : "none");
    this.onchange();
  }

  grab(start) {
    let drawn = null;
    return {
      move: (point) => {
        const across = length(minus(point, start));
        if (BY_CLICK.includes(this.tool) || across * this.viewer.stage.view.scale < 6) return;
        drawn = circle([(start[0] + point[0]) / 2, (start[1] + point[1]) / 2], across / 2);
        this.onpreview(this.tool, drawn);
      },
      end: () => (drawn ? this.oncommit(this.tool, drawn) : this.#use(start)),
      cancel: () => this.onchange(),
    };
  }

  /** Without a drag, a circle gets a size from which to go on with the handles. */
  #use(point) {
    const { element, view } = this.viewer.stage;
    if (BY_CLICK.includes(this.tool)) return this.onpoint(point, this.tool);
    if (this.tool === "disc") {
      return this.oncommit("disc", circle(point, element.clientHeight / view.scale / 14));
    }
    const [x, y, side] = squareOf(this.disc());
    this.oncommit("cup", circle(length(minus(point, [x, y])) < side / 4 ? point : [x, y], side / 5));
  }
}
