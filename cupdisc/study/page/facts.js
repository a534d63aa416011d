// What is said of a photo in words, on its card and beside the large view.

import { element } from "page/dom.js";
import { format } from "page/labels.js";

export function factsOf(photo, values) {
  const badge = (word) => element("span", { className: `status ${word}` }, word);
  const line = (className, ...parts) => parts.some(Boolean) && element("p", { className }, ...parts);
  const { vcdr, vcdr_low: low, vcdr_high: high, disc_dice: disc, cup_dice: cup } = values;
  const besides = [
    low != null && `90% interval ${low.toFixed(2)} to ${high.toFixed(2)}`,
    values.no_cup && "no cup",
    values.eye && `${values.eye} eye`,
  ];
  const by = photo.verdict && values.reviewed_by && element("small", {}, `by ${values.reviewed_by} `);
  return [
    line("file", photo.file),
    line(
      "numbers",
      vcdr != null && element("b", { className: "vcdr" }, `vCDR ${vcdr.toFixed(2)}`),
      vcdr != null && " ",
      besides.some(Boolean) &&
        element("small", { className: "interval" }, besides.filter(Boolean).join(", ")),
    ),
    line(
      "state",
      badge(photo.verdict || photo.status),
      " ",
      by,
      element("span", { className: "reason" }, photo.reason),
    ),
    line(
      "scores",
      disc != null && `Dice: disc ${format(disc)}`,
      cup != null && `, cup ${format(cup)}; true vCDR ${values.true_vcdr.toFixed(2)}`,
    ),
    line("diagnosis", "glaucoma" in values && `Diagnosis: ${values.glaucoma ? "glaucoma" : "no glaucoma"}`),
    line("note", photo.note),
  ];
}
