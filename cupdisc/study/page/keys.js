// Actions of the large view. Each has a button, a key, and a line in the list of keys.

import { byId, element } from "page/dom.js";

const SIGNS = { ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const actions = new Map();

export function describeKeys(keys, meaning) {
  byId("keys").querySelector("dl").append(element("dt", {}, keys), element("dd", {}, meaning));
}

/** `key` is as `keyOf` gives it. Only an action that `repeats` goes on while its key is held. */
export function bind(key, run, { repeats = false } = {}) {
  actions.set(key, { run, repeats });
}

export function action(id, label, key, run, { meaning = label, repeats = false } = {}) {
  const sign = SIGNS[key] ?? key.replace(/.$/, (letter) => letter.toUpperCase());
  bind(key, run, { repeats });
  if (meaning) describeKeys(sign, meaning);
  const onclick = (event) => {
    // Or Space and Enter would press it again.
    if (event.detail) byId("stage").focus();
    run();
  };
  const title = `${meaning || label} (${sign})`;
  return element("button", { id, type: "button", title, onclick }, label, element("kbd", {}, sign));
}

export function isTyping(event) {
  return event.target.matches("textarea, select, input:not([type=range], [type=checkbox])");
}

function keyOf(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const shift = event.shiftKey && (control || key.startsWith("Arrow"));
  return `${control ? "Ctrl+" : ""}${shift ? "Shift+" : ""}${key}`;
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (isTyping(event)) {
    if (event.key === "Escape") byId("stage").focus();
    return;
  }
  if (event.key === "?") return byId("keys").showModal();
  const isOwn = event.key === "Enter"
    ? event.target.matches("button, summary, a")
    : event.key.startsWith("Arrow") && (event.altKey || event.target.matches("input"));
  const found = !byId("viewer").hidden && !isOwn && actions.get(keyOf(event));
  if (!found) return;
  event.preventDefault();
  if (found.repeats || !event.repeat) found.run();
});
byId("show-keys").onclick = () => byId("keys").showModal();
