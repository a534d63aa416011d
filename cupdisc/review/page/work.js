// A person's work on each photo that the page has opened, with undo and redo across photos.
//
// A state is all that is said of a photo: { verdict, reason, note, eye, fovea, outlines }. The fovea is a
// point, an empty list where it is out of view, or null for the model's. Outlines have the
// curves `disc` and `cup`, the flag `no_cup`, and the server's name for them in `drawing` until they are edited.

import { call } from "editor/server.js";

const MOST_KEPT = 50;
const MOST_STEPS = 500;

const rounded = (curve) => curve?.map((point) => point.map((value) => Math.round(value * 100) / 100));

export class Work {
  #loaded = new Map();
  done = [];
  undone = [];

  constructor(outbox, grader) {
    Object.assign(this, { outbox, grader });
  }

  /** A photo's sheet: what the server says of it, with its `state` and the `token` of that state. */
  open(id) {
    if (!this.#loaded.has(id)) {
      const loading = this.#fetch(id);
      loading.catch(() => this.#loaded.delete(id));
      this.#loaded.set(id, loading);
    }
    for (const old of [...this.#loaded.keys()].slice(0, -MOST_KEPT)) if (old !== id) this.forget(old);
    return this.#loaded.get(id);
  }

  /** Unless changes to it are still on their way, which the server does not know of. */
  forget(id) {
    if (!this.outbox.holds(id)) this.#loaded.delete(id);
  }

  forgetAll() {
    for (const id of [...this.#loaded.keys()]) this.forget(id);
  }

  /** Take what the server now says. Returns whether someone else has changed the photo. */
  async refresh(sheet) {
    const [token, fresh] = [sheet.token, await this.#fetch(sheet.id)];
    if (this.outbox.holds(sheet.id) || sheet.token !== token) return false;
    const followsModel = !sheet.state.verdict && fresh.models !== sheet.models;
    const isOthers = fresh.token !== token || followsModel || fresh.content !== sheet.content;
    Object.assign(sheet, fresh, isOthers ? {} : { state: sheet.state });
    this.#loaded.set(sheet.id, Promise.resolve(sheet));
    return isOthers;
  }

  change(sheet, changes) {
    const after = { ...sheet.state, ...changes };
    if (Object.keys(after).every((name) => after[name] === sheet.state[name])) return;
    this.done = [...this.done.slice(-MOST_STEPS), { id: sheet.id, before: sheet.state, after }];
    this.undone = [];
    this.store(sheet, after);
  }

  store(sheet, state) {
    const change = { ...this.request(sheet, state), token: crypto.randomUUID() };
    Object.assign(sheet, { state, token: change.token });
    this.outbox.add(change);
  }

  request({ id, content, token }, { verdict, reason, note, eye, fovea, outlines }) {
    const shape = outlines?.drawing
      ? { drawing: outlines.drawing }
      : { disc: rounded(outlines?.disc), cup: rounded(outlines?.cup), no_cup: Boolean(outlines?.no_cup) };
    const place = fovea?.length === 0 ? { no_fovea: true } : { fovea };
    return { id, content, after: token, grader: this.grader, verdict, reason, note, eye, ...place, ...shape };
  }

  async #fetch(id) {
    const { verdict, reason, note, eye, fovea, outlines, ...about } = await call("state", id);
    return { id, ...about, state: { verdict, reason, note, eye, fovea, outlines } };
  }
}
