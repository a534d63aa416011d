// Messages that stay until their cause is gone, or they are closed.

import { byId, element } from "page/dom.js";

const shown = new Map();

/** With no text, the notice of that name goes. */
export function notify(name, text, ...controls) {
  if (shown.get(name)?.firstChild.textContent === text && !controls.length) return;
  shown.get(name)?.remove();
  shown.delete(name);
  if (!text) return;
  shown.set(
    name,
    element("div", { className: "notice", role: "alert" }, element("span", {}, text), ...controls),
  );
  byId("notices").append(shown.get(name));
}

/** A button that closes the notice, and then does `run`. */
export function choice(name, label, run = () => {}) {
  const onclick = () => {
    notify(name, "");
    run();
  };
  return element("button", { type: "button", onclick }, label);
}
