// A picture that can be zoomed and panned with a mouse, a pen or fingers, under a layer of SVG.

import { byId, fill, svg } from "page/dom.js";

const MOST_SCALE = 40;

export class Stage extends EventTarget {
  element = byId("stage");
  #canvas = this.element.querySelector("canvas");
  #outlines = svg("g");
  /** For things that keep their size on the screen. */
  overlay = svg("g");
  /** Given a point on the photo and its event, returns a drag with `move`, `end` and `cancel`, or nothing to pan. */
  grab = () => null;
  /** The photo's point that is in the middle, and the screen's pixels to one of the photo's. */
  view = { x: 0, y: 0, scale: 1 };
  #pictures = [];
  #pointers = new Map();
  #drag = null;
  #fitted = null;
  #size = [1, 1];

  constructor() {
    super();
    this.element.append(svg("svg", {}, this.#outlines, this.overlay));
    new ResizeObserver(() => (this.#fitted ? this.fit(this.#fitted) : this.#draw())).observe(this.element);
    this.element.onpointerdown = (event) => this.#down(event);
    this.element.onpointermove = (event) => this.#move(event);
    this.element.onpointerup = this.element.onpointercancel = (event) => this.#up(event);
    this.element.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
      this.zoom(Math.exp(-pixels / 500), this.#onScreen(event));
    }, { passive: false });
  }

  get dragging() {
    return Boolean(this.#drag);
  }

  /** Each is an image and its box on the photo. Later ones cover earlier ones. */
  showPictures(pictures) {
    this.#pictures = pictures;
    this.#draw();
    this.dispatchEvent(new Event("picture"));
  }

  showOutlines(polygons) {
    fill(this.#outlines, ...polygons);
  }

  /** The level that the brightest hundredth of the view's middle passes, from 0 to 255. */
  highlight() {
    const [side, { width, height }] = [32, this.#canvas];
    const context = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
    const middle = 0.6 * Math.min(width, height);
    if (middle) {
      context.drawImage(
        this.#canvas,
        (width - middle) / 2,
        (height - middle) / 2,
        middle,
        middle,
        0,
        0,
        side,
        side,
      );
    }
    const { data } = context.getImageData(0, 0, side, side);
    const levels = Uint8Array.from(
      { length: side * side },
      (_, at) => Math.max(...data.subarray(4 * at, 4 * at + 3)),
    );
    return levels.sort()[Math.floor(0.99 * side * side)];
  }

  setFilter(filter) {
    this.#canvas.style.filter = filter;
  }

  fit(box) {
    const [left, top, width, height] = box;
    const scale = Math.min(this.element.clientWidth / width, this.element.clientHeight / height) || 1;
    this.view = { x: left + width / 2, y: top + height / 2, scale };
    this.#fitted = box;
    this.#draw();
    this.dispatchEvent(new Event("picture"));
  }

  zoom(factor, [x, y] = this.#size.map((side) => side / 2)) {
    const [fixedX, fixedY] = this.toPhoto([x, y]);
    const scale = Math.min(Math.max(this.view.scale * factor, 0.02), MOST_SCALE);
    this.view = {
      x: fixedX - (x - this.#size[0] / 2) / scale,
      y: fixedY - (y - this.#size[1] / 2) / scale,
      scale,
    };
    this.pan(0, 0);
  }

  pan(right, down) {
    this.view.x -= right / this.view.scale;
    this.view.y -= down / this.view.scale;
    this.#fitted = null;
    this.#draw();
  }

  toPhoto([x, y]) {
    const { view } = this;
    return [view.x + (x - this.#size[0] / 2) / view.scale, view.y + (y - this.#size[1] / 2) / view.scale];
  }

  toScreen([x, y]) {
    const { view } = this;
    return [(x - view.x) * view.scale + this.#size[0] / 2, (y - view.y) * view.scale + this.#size[1] / 2];
  }

  cancelDrag() {
    const drag = this.#drag;
    this.#drag = null;
    drag?.cancel();
  }

  #draw() {
    this.#size = [this.element.clientWidth, this.element.clientHeight];
    const [canvas, density, { scale }] = [this.#canvas, devicePixelRatio, this.view];
    [canvas.width, canvas.height] = this.#size.map((side) => Math.round(side * density));
    const [left, top] = this.toScreen([0, 0]);
    const context = canvas.getContext("2d");
    context.imageSmoothingQuality = "medium";
    context.setTransform(scale * density, 0, 0, scale * density, left * density, top * density);
    for (const { image, box } of this.#pictures) context.drawImage(image, ...box);
    this.#outlines.setAttribute("transform", `translate(${left} ${top}) scale(${scale})`);
    this.dispatchEvent(new Event("view"));
  }

  #onScreen(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #down(event) {
    // A hand that rests on the screen must not disturb its pen.
    if (event.pointerType === "touch" && this.#drag && this.#drag.pointerType !== "touch") return;
    if (event.button > 1) return;
    this.element.setPointerCapture(event.pointerId);
    if (event.pointerType !== "touch") this.#pointers.clear();
    this.#pointers.set(event.pointerId, this.#onScreen(event));
    this.cancelDrag();
    if (this.#pointers.size === 1 && event.button === 0) {
      const drag = this.grab(this.toPhoto(this.#onScreen(event)), event);
      this.#drag = drag && Object.assign(drag, { pointerType: event.pointerType });
    }
  }

  #move(event) {
    const [from, to] = [this.#pointers.get(event.pointerId), this.#onScreen(event)];
    if (!from) return;
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.#pointers.set(event.pointerId, to);
    if (this.#drag) return this.#drag.move(this.toPhoto(to));
    if (!other) return this.pan(to[0] - from[0], to[1] - from[1]);
    const apart = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
    this.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
    this.zoom(apart(to) / apart(from), [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
  }

  #up(event) {
    if (!this.#pointers.delete(event.pointerId)) return;
    if (event.type === "pointercancel") return this.cancelDrag();
    const drag = this.#drag;
    this.#drag = null;
    drag?.end();
  }
}
