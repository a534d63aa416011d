// Changes on their way to the disk. Each also waits in the browser's storage until the server has it,
// so that a reload or a stopped server loses none.

import { byId } from "page/dom.js";
import { counted } from "page/labels.js";
import { notify } from "editor/notices.js";
import { call } from "editor/server.js";

const RETRY_MS = 1000;
const REFUSALS = [404, 409, 413, 422];

export class Outbox {
  #waiting;
  #sending = false;
  #count = 0;
  #trouble = null;
  #typing = false;

  /** `onsaved` gets a change and the server's answer, and `onrefused` a change and the error. */
  constructor(study, { onsaved, onrefused }) {
    Object.assign(this, { prefix: `cupdisc ${study} `, onsaved, onrefused });
    const left = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix)).sort();
    this.#waiting = left.map((key) => ({ key, change: JSON.parse(localStorage[key]) }));
    addEventListener(
      "beforeunload",
      (event) => this.#trouble && this.#waiting.length && event.preventDefault(),
    );
    addEventListener("storage", ({ key, newValue }) => {
      // A tab at the server's new address has sent it.
      if (this.#trouble && newValue === null) {
        this.#waiting = this.#waiting.filter((item) => item.key !== key);
      }
      this.#show();
    });
  }

  holds(id) {
    return this.#waiting.some(({ change }) => change.id === id);
  }

  /** Resolves once all is stored. */
  async empty() {
    while (this.#waiting.length) await new Promise((resolve) => setTimeout(resolve, RETRY_MS / 10));
  }

  /** A note that is being typed is not yet saved. */
  set typing(isTyping) {
    this.#typing = isTyping;
    this.#show();
  }

  /** What the latest call to the server came to: an error, or null. */
  set trouble(error) {
    this.#trouble = error;
    this.#show();
  }

  /** The server is there. A change that it cannot store is still in trouble. */
  answered() {
    if (!this.#waiting.length) this.trouble = null;
  }

  add(change) {
    const key = `${this.prefix}${Date.now()} ${String(this.#count++).padStart(6, "0")} ${change.token}`;
    const item = { key, change };
    try {
      localStorage[key] = JSON.stringify(change);
    } catch {
      item.onlyHere = true; // the storage is full
    }
    this.#waiting.push(item);
    this.send();
  }

  async send() {
    this.#show();
    if (this.#sending) return;
    this.#sending = true;
    while (this.#waiting.length) {
      const [item] = this.#waiting;
      const { answer, error } = await call("save", item.change).then(
        (answer) => ({ answer }),
        (error) => ({ error }),
      );
      if (error && !REFUSALS.includes(error.status)) {
        this.trouble = error;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      this.#waiting = this.#waiting.filter((other) => other !== item);
      localStorage.removeItem(item.key);
      if (error) this.onrefused(item.change, error);
      else this.onsaved(item.change, answer);
      this.trouble = null;
    }
    this.#sending = false;
  }

  #show() {
    const [count, trouble] = [this.#waiting.length, this.#trouble];
    const unsaved = Boolean(trouble && count);
    byId("saving").className = unsaved ? "unsaved" : "";
    byId("saving").textContent = unsaved
      ? `Not saved: ${counted(count, "change")}`
      : count || this.#typing
      ? "Saving…"
      : "✓ All saved";
    const cause = !trouble?.status || trouble.status === 403
      ? "The server has stopped. Start cupdisc review again, and open its new address in this browser."
      : `Cannot save: ${trouble.message}.`;
    const fate = this.#waiting.some((item) => item.onlyHere)
      ? " The browser's storage is full, so the latest changes are only in this tab: make no more."
      : count
      ? " Your changes wait here, and are saved then."
      : "";
    notify("server", trouble ? cause + fate : "");
  }
}
