// The head of the overview: counts, the distribution of vCDR, the reasons, and an evaluation's scores.

import { byId, element, fill, svg } from "page/dom.js";
import { counted } from "page/labels.js";
import { reasonsOf } from "page/photos.js";
import { FILTERS } from "page/route.js";

const BINS = 20;
const PLOT = { left: 46, top: 8, width: 400, height: 100 };

export function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

export function showSummary({ photos, evaluation, source }, router) {
  const [statuses, verdicts] = ["status", "verdict"].map((name) => tally(photos.map((photo) => photo[name])));
  const [ok, review, failed] = ["ok", "review", "failed"].map((name) => statuses.get(name) ?? 0);
  const decided = ["accepted", "corrected", "rejected"].filter((name) => verdicts.has(name));
  const file = (name) => (source.onDisk ? element("a", { href: name }, name) : name);
  fill(
    byId("counts"),
    `${counted(photos.length, "photo")}: ${ok} ok, ${review} to review, ${failed} failed. `,
    decided.length > 0 &&
      `By a person: ${decided.map((name) => `${verdicts.get(name)} ${name}`).join(", ")}. `,
    "The measurements are in ",
    file("measurements.csv"),
    ...(evaluation?.scored ? [", and the scores in ", file("scores.csv")] : []),
    ".",
  );
  showEvaluation(evaluation);
  drawDistribution(photos);
  listReasons(photos, router);
}

export function showMethods(text) {
  const paragraph = byId("methods").querySelector("p");
  byId("methods").hidden = !text;
  if (paragraph.textContent !== text) paragraph.textContent = text; // or a selection would be lost
}

function showEvaluation(evaluation) {
  byId("evaluation").hidden = !evaluation;
  byId("truth-key").hidden = !evaluation?.scored;
  if (!evaluation) return;
  const plots = Object.entries(evaluation.plots).map(([alt, src]) =>
    element("img", { className: "plot", alt, src })
  );
  fill(
    byId("evaluation"),
    element("pre", {}, evaluation.text),
    element("div", { className: "panels" }, ...plots),
  );
}

function drawDistribution(photos) {
  const bins = Array.from({ length: BINS }, () => ({ ok: 0, review: 0 }));
  for (const { vcdr, status } of photos) {
    if (vcdr != null) bins[Math.min(Math.floor(vcdr * BINS + 1e-9), BINS - 1)][status] += 1;
  }
  const { left, top, width, height } = PLOT;
  const [tallest, floor] = [Math.max(1, ...bins.map((bin) => bin.ok + bin.review)), top + height];
  const bars = bins.map(({ ok, review }, at) => {
    const part = (status, from, count) =>
      svg("rect", {
        class: status,
        x: left + (width * at) / BINS + 0.5,
        y: floor - (height * (from + count)) / tallest,
        width: width / BINS - 1,
        height: (height * count) / tallest,
      });
    const title = `${(at / BINS).toFixed(2)} to ${
      ((at + 1) / BINS).toFixed(2)
    }: ${ok} ok, ${review} to review`;
    return svg("g", {}, svg("title", {}, title), part("ok", 0, ok), part("review", ok, review));
  });
  const text = (x, y, words, more) => svg("text", { x, y, "text-anchor": "middle", ...more }, String(words));
  fill(
    byId("histogram"),
    svg(
      "svg",
      { viewBox: "0 0 460 142", role: "img", "aria-label": "Histogram of vCDR" },
      ...bars,
      svg("path", { d: `M${left} ${top}V${floor}h${width}` }),
      ...[0, 1, 2, 3, 4, 5].map((step) => text(left + (width * step) / 5, floor + 14, step / 5)),
      text(left + width / 2, floor + 30, "Vertical cup-to-disc ratio. Green: ok. Orange: to review"),
      text(left - 4, top + 6, tallest, { "text-anchor": "end" }),
      text(left - 4, floor, 0, { "text-anchor": "end" }),
      text(-top - height / 2, left - 12, "Photos", { transform: "rotate(-90)" }),
    ),
  );
  const good = photos.filter((photo) => photo.status === "ok" && photo.vcdr != null);
  const sorted = Float64Array.from(good, (photo) => photo.vcdr).sort();
  const quantile = (share) => {
    const at = share * (sorted.length - 1);
    const below = sorted[Math.floor(at)];
    return (below + (sorted[Math.ceil(at)] - below) * (at % 1)).toFixed(2);
  };
  byId("quartiles").textContent = sorted.length
    ? `Those that are ok: median ${quantile(0.5)}, quartiles ${quantile(0.25)} and ${quantile(0.75)}.`
    : "";
}

function listReasons(photos, router) {
  const counts = [...tally(photos.flatMap((photo) => [...new Set(reasonsOf(photo))]))].sort((a, b) =>
    b[1] - a[1]
  );
  byId("why").hidden = !counts.length;
  // With no other filter, so that the cards are as many as the count.
  const link = (reason) => element("a", { href: router.link({ ...FILTERS, reason, page: 1 }) }, reason);
  fill(byId("reasons"), ...counts.map(([reason, count]) => element("li", {}, `${count} × `, link(reason))));
}
