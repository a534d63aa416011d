// Deciding on the open photo, and correcting it.

import { byId, svg } from "page/dom.js";
import { polygonsOf } from "page/outlines.js";
import { Handles } from "editor/handles.js";
import { showHistory } from "editor/history.js";
import { buildPanel, showPanel } from "editor/panel.js";
import { askForPhotos } from "editor/relocation.js";
import { call } from "editor/server.js";
import { inside, squareOf } from "editor/shapes.js";
import { BY_CLICK, Tools } from "editor/tools.js";

const TYPING_PAUSE_MS = 500;
const CROP_SCALE = 1.6;
const NEXT_EYE = { null: "right", right: "left", left: null };

export class Editor {
  /** That of the open photo, once it has arrived. */
  sheet = null;
  #opening = Promise.resolve();
  #note = null;
  #toMeasure = null;
  #lookingAt = null;

  /** In an `audit`, each photo opens ready to draw. */
  constructor(page, work, audit) {
    const { viewer } = page;
    Object.assign(this, { page, viewer, work, audit });
    this.handles = new Handles(viewer.stage, {
      onpreview: (curves) => this.#preview(curves),
      oncommit: (curves) => this.#correct(curves),
    });
    this.tools = new Tools(viewer, {
      onchange: () => this.show(),
      onpoint: (point, tool) => (tool === "fovea" ? this.#placeFovea(point) : this.#outlineAt(point)),
      onpreview: (part, curve) => this.#preview(this.#withNew(part, curve)),
      oncommit: (part, curve) => this.#drawn(part, curve),
      disc: () => this.#outlines.disc,
    });
    viewer.stage.grab = (point, event) =>
      this.sheet && (this.tools.tool ? this.tools.grab(point) : this.handles.grab(point, event));
    buildPanel(this);
    addEventListener("pagehide", () => this.saveNote());
  }

  get #outlines() {
    return this.sheet?.state.outlines;
  }

  /** Returns the photo's card. */
  open(photo) {
    this.#opening = this.work.open(photo.id).then((sheet) => {
      if (photo !== this.viewer.photo) return null;
      this.sheet = sheet;
      this.tools.choose("");
      const isBlank = !sheet.state.outlines && !sheet.state.verdict && !sheet.missing;
      if (isBlank && this.audit) this.tools.choose("disc");
      else if (isBlank) {
        this.viewer.hint(
          "No outlines. If there is a disc, point at it (P) or draw it (O); if not, reject the photo.",
        );
      }
      this.askForPhotos(sheet);
      return sheet.card;
    }, (error) => this.viewer.hint(error.status ? error.message : "The server does not answer."));
    return this.#opening;
  }

  askForPhotos(sheet) {
    askForPhotos(sheet, () => {
      this.work.forgetAll();
      this.viewer.forgetPictures();
      this.page.show();
    });
  }

  prefetch(photo) {
    this.work.open(photo.id).catch(() => {}); // opening it tries again, and says why
  }

  close() {
    this.handles.finishNudging();
    this.saveNote();
    this.sheet = null;
    this.handles.show(null);
    this.handles.active = "cup";
    byId("reason").value = "";
  }

  async whenOpen(run) {
    const { photo } = this.viewer;
    await this.#opening;
    if (this.sheet && photo === this.viewer.photo && !this.viewer.stage.dragging) run();
  }

  show() {
    showPanel(this.sheet, { tool: this.tools.tool, work: this.work, isTyping: Boolean(this.#note) });
    if (!this.sheet) return;
    this.#draw(this.#outlines);
    this.listHistory();
  }

  change(changes) {
    if (!this.sheet) return;
    this.saveNote();
    this.work.change(this.sheet, changes);
    this.show();
  }

  accept() {
    if (!this.#outlines) {
      return this.viewer.hint("There are no outlines to accept. Outline the disc, or reject the photo.");
    }
    this.#decide({
      verdict: this.sheet.state.verdict === "corrected" ? "corrected" : "accepted",
      reason: "",
    });
  }

  reject(reason) {
    this.#decide({ verdict: "rejected", reason });
  }

  async backToModels() {
    const { sheet } = this;
    const outlines = sheet.models && await this.#ask("outlines", [sheet.id, sheet.models]);
    if (outlines !== undefined) this.#replaceOutlines({ outlines, verdict: "", reason: "" });
  }

  toggleCup() {
    if (!this.#outlines) return;
    if (this.#outlines.no_cup && this.sheet.state.verdict) return this.toggleTool("cup");
    this.tools.choose("");
    this.#correct({ disc: this.#outlines.disc, cup: null }, true);
  }

  toggleTool(tool) {
    if (tool === "cup" ? !this.#outlines : this.sheet.missing) return;
    if (this.audit && BY_CLICK.includes(tool)) return;
    if (BY_CLICK.includes(tool) && this.tools.tool !== tool) this.viewer.frame(true);
    this.tools.choose(this.tools.tool === tool ? "" : tool);
  }

  focusHandles(part) {
    if (this.#outlines?.[part] && !this.tools.tool) this.handles.focus(part);
    else this.toggleTool(part);
  }

  nextEye() {
    this.change({ eye: NEXT_EYE[this.sheet.state.eye] });
  }

  escape() {
    if (this.viewer.stage.dragging) this.viewer.stage.cancelDrag();
    else if (this.tools.tool) this.tools.choose("");
    else this.viewer.leave();
  }

  typeNote(text) {
    clearTimeout(this.#note?.timer);
    this.#note = { text, timer: setTimeout(() => this.saveNote(), TYPING_PAUSE_MS) };
    this.work.outbox.typing = true;
  }

  saveNote() {
    if (!this.#note) return;
    const { text, timer } = this.#note;
    clearTimeout(timer);
    this.#note = null;
    this.change({ note: text });
    this.work.outbox.typing = false;
  }

  undo() {
    return this.#travel("done", "undone", "before");
  }

  redo() {
    return this.#travel("undone", "done", "after");
  }

  listHistory() {
    if (!this.sheet || !byId("history").open) return;
    const { id, history, models } = this.sheet;
    const outlinesOf = (review) =>
      (review.drawing ?? models) && this.#ask("outlines", [id, review.drawing ?? models]);
    showHistory(byId("history").querySelector("ol"), history, {
      onlook: async (review) => {
        this.#lookingAt = review;
        const outlines = review && await outlinesOf(review);
        if (review === this.#lookingAt && this.sheet?.id === id) this.#draw(this.#outlines, outlines);
      },
      onrestore: async (review) => {
        const [{ verdict, reason, note, eye, fovea }, outlines] = [review, await outlinesOf(review)];
        if (outlines !== undefined) this.#replaceOutlines({ verdict, reason, note, eye, fovea, outlines });
      },
    });
  }

  #decide(changes) {
    this.handles.finishNudging();
    this.change(changes);
    byId("stage").focus();
    if (this.viewer.step(1)) return;
    if (this.page.router.route.suggested) this.viewer.leave().then(() => scrollTo(0, 0)); // to learning
    else this.viewer.hint("That was the last photo of this list. Esc goes back to all.");
  }

  async #travel(from, to, side) {
    this.saveNote();
    const step = this.work[from].at(-1);
    if (!step || this.viewer.stage.dragging) return;
    if (step.id !== this.sheet?.id) this.page.router.go({ photo: step.id }, { replace: true });
    const sheet = await this.work.open(step.id).catch(() => null);
    if (!sheet || step !== this.work[from].at(-1)) return;
    this.work[to].push(this.work[from].pop());
    this.work.store(sheet, step[side]);
    this.tools.choose("");
    this.#frameIfLost();
  }

  /** The answer, if the same photo is still open; otherwise undefined. */
  async #ask(name, argument) {
    const { sheet } = this;
    const answer = await call(name, argument).catch((error) =>
      void this.viewer.hint(`Cannot do that: ${error.message}`)
    );
    return sheet === this.sheet ? answer : undefined;
  }

  async #outlineAt([x, y]) {
    this.viewer.hint("Outlining…");
    const outlines = await this.#ask("outline-at", { id: this.sheet.id, x, y });
    if (!outlines) return;
    this.#replaceOutlines({ outlines, verdict: "", reason: "" });
    this.#frame();
    this.viewer.hint("Accept these outlines, or correct them.");
  }

  #placeFovea([x, y]) {
    const { width, height } = this.viewer.wholeSize;
    const isInView = x >= 0 && y >= 0 && x <= width && y <= height;
    this.change({ fovea: isInView ? [x, y].map((value) => Math.round(value * 10) / 10) : [] });
    this.tools.choose("");
  }

  #replaceOutlines(changes) {
    this.change(changes);
    this.tools.choose("");
    this.#frameIfLost();
  }

  #withNew(part, curve) {
    return part === "disc"
      ? { disc: curve, cup: null }
      : { disc: this.#outlines.disc, cup: inside(curve, this.#outlines.disc) };
  }

  #drawn(part, curve) {
    this.#correct(this.#withNew(part, curve), false);
    this.tools.choose(part === "disc" ? "cup" : "");
    if (part === "disc") this.#frame();
  }

  #edited({ disc, cup }, noCup = !cup && this.#outlines?.no_cup) {
    const outlines = { disc, cup, no_cup: Boolean(noCup), fovea: this.#outlines?.fovea };
    return { verdict: "corrected", reason: "", outlines };
  }

  #correct(curves, noCup) {
    this.#toMeasure = null;
    if (!this.tools.tool) this.viewer.hint("");
    this.change(this.#edited(curves, noCup));
  }

  /** One request at a time, always for the newest curves. */
  async #preview(curves) {
    const [{ sheet }, isMeasuring] = [this, this.#toMeasure];
    this.#draw(curves);
    if (curves === this.#outlines) {
      this.#toMeasure = null;
      return this.viewer.showFacts();
    }
    this.#toMeasure = curves;
    if (isMeasuring) return;
    let asked = null;
    while (this.#toMeasure && asked !== this.#toMeasure) {
      asked = this.#toMeasure;
      const request = this.work.request(sheet, { ...sheet.state, ...this.#edited(asked) });
      const values = await call("measure", request).catch(() => null); // the save will say what is wrong
      if (values && this.#toMeasure && sheet === this.sheet) this.viewer.showFacts(values);
    }
    this.#toMeasure = null;
  }

  #draw(curves, earlier) {
    const truth = earlier ? [earlier.disc, earlier.cup] : this.sheet.card.values.truth;
    const fovea = this.sheet.state.fovea ?? this.#outlines?.fovea;
    const marker = curves && fovea?.length > 0 && crossAt(fovea, squareOf(curves.disc)[2] / 6);
    this.viewer.stage.showOutlines([...polygonsOf(curves && [curves.disc, curves.cup], truth), marker]);
    this.handles.show(this.tools.tool ? null : curves);
  }

  #frame() {
    const [x, y, side] = squareOf(this.#outlines.disc);
    this.viewer.frame(false, [x, y, side * CROP_SCALE]);
  }

  #frameIfLost() {
    if (!this.#outlines) return this.viewer.frame(true);
    const { stage } = this.viewer;
    const [x, y] = stage.toScreen(squareOf(this.#outlines.disc));
    if (x < 0 || y < 0 || x > stage.element.clientWidth || y > stage.element.clientHeight) this.#frame();
  }
}

/** Open in the middle, so that it hides nothing. */
function crossAt([x, y], reach) {
  const arm = (dx, dy) =>
    `M${x + (dx * reach) / 3} ${y + (dy * reach) / 3}L${x + dx * reach} ${y + dy * reach}`;
  return svg("path", { class: "fovea", d: arm(1, 0) + arm(-1, 0) + arm(0, 1) + arm(0, -1) });
}
