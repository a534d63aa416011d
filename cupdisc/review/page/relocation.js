// Asking where the photos are, when one is not where it was.

import { element } from "page/dom.js";
import { counted } from "page/labels.js";
import { choice, notify } from "editor/notices.js";
import { call } from "editor/server.js";

const ASKING =
  "A photo has moved, or its place is not known, so only its preview shows. Where are the photos now?";

export function askForPhotos({ missing }, onfound) {
  if (!missing) return notify("photos", "");
  const folder = element("input", { id: "folder", required: true, ariaLabel: "The photos' folder" });
  folder.placeholder = "Their folder, on the machine that runs cupdisc";
  const button = element("button", {}, "Look there");
  const form = element("form", {}, folder, button);
  form.onsubmit = async (event) => {
    event.preventDefault();
    Object.assign(button, { disabled: true, textContent: "Looking…" });
    try {
      notify(
        "found",
        `Found ${counted(await call("locate", folder.value), "photo")} there.`,
        choice("found", "Close"),
      );
      onfound();
    } catch (error) {
      Object.assign(button, { disabled: false, textContent: "Look there" });
      notify("photos", `Not found: ${error.message}.`, form);
    }
  };
  notify("photos", ASKING, form);
}
