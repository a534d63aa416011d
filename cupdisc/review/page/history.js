// A photo's earlier states, and each grader's outlines. Any of them can be looked at, and had back.

import { element, fill } from "page/dom.js";

function describe(review) {
  const time = new Date(review.time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const parts = [
    review.verdict || "no verdict",
    review.vcdr != null && review.verdict !== "rejected" && `vCDR ${review.vcdr.toFixed(2)}`,
    review.reason,
    review.grader && `by ${review.grader}`,
    review.edited_file && "in another program",
    review.audit ? "for the audit" : review.aside && "set aside",
    review.note && `“${review.note}”`,
  ];
  return `${time}: ${parts.filter(Boolean).join(", ")}`;
}

/** `onlook` gets a review while it is pointed at, and then null. */
export function showHistory(list, reviews, { onlook, onrestore }) {
  const items = reviews.toReversed().map((review) => {
    const [look, leave] = [() => onlook(review), () => onlook(null)];
    const restore = element("button", {
      type: "button",
      onclick: () => onrestore(review),
      onfocus: look,
      onblur: leave,
    }, "Restore");
    return element(
      "li",
      { onpointerenter: look, onpointerleave: leave },
      element("span", {}, describe(review)),
      restore,
    );
  });
  fill(list, ...(items.length ? items : [element("li", {}, "Nobody has changed this photo.")]));
}
