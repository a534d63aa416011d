"use strict";
// Only one page of cards is in the document, which keeps it quick at any number of photos.
const PAGE_SIZE = 120;
const BINS = 20;
const SCORES = ["lower_dice", "disc_dice", "cup_dice", "vcdr_error", "true_vcdr"];
const STATUS_ORDER = { failed: 0, review: 1, ok: 2 };

const byId = (id) => document.getElementById(id);
const controls = byId("controls").elements;
const [columns, ...rows] = JSON.parse(byId("photos").textContent);
const photos = rows.map(([photo, ...values], index) => {
  columns.forEach((column, at) => (photo[column] = values[at]));
  if ("disc_dice" in photo) photo.lower_dice = Math.min(photo.disc_dice, photo.cup_dice ?? 1);
  photo.index = index;
  return photo;
});
const measures = [...columns.slice(3), ...SCORES].filter((name) => photos.some((photo) => photo[name] != null));
let chosen = photos;
let page = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function format(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return value ?? "none";
  return Number.isInteger(value) ? String(value) : value.toFixed(Math.abs(value) < 10 ? 3 : 1);
}

function drawDistribution() {
  const bins = Array.from({ length: BINS }, () => ({ ok: 0, review: 0 }));
  for (const { vcdr, status } of photos) {
    if (vcdr != null) bins[Math.min(Math.floor(vcdr * BINS + 1e-9), BINS - 1)][status] += 1;
  }
  const tallest = Math.max(1, ...bins.map((bin) => bin.ok + bin.review));
  bins.forEach((bin, at) => {
    const title = `${(at / BINS).toFixed(2)} to ${((at + 1) / BINS).toFixed(2)}: ${bin.ok} ok, ${bin.review} to review`;
    const parts = Object.entries(bin).map(([className, count]) =>
      element("div", { className, style: `height: ${(100 * count) / tallest}%` }),
    );
    byId("histogram").append(element("div", { title }, ...parts));
  });
  const good = Float64Array.from(photos.filter((photo) => photo.status === "ok"), (photo) => photo.vcdr).sort();
  const quantile = (share) => {
    const at = share * (good.length - 1);
    const below = good[Math.floor(at)];
    return (below + (good[Math.ceil(at)] - below) * (at % 1)).toFixed(2);
  };
  if (good.length) {
    byId("quartiles").textContent =
      `Those that are ok: median ${quantile(0.5)}, quartiles ${quantile(0.25)} and ${quantile(0.75)}. ` +
      `The tallest bar is ${tallest}.`;
  }
}

function listReasons() {
  const counts = new Map();
  for (const reason of photos.flatMap((photo) => (photo.reason ? photo.reason.split("; ") : []))) {
    counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  byId("why").hidden = !counts.size;
  for (const [reason, count] of [...counts].sort((a, b) => b[1] - a[1]).slice(0, 12)) {
    const onclick = () => {
      controls.text.value = reason;
      choose();
    };
    byId("reasons").append(element("li", {}, `${count} × `, element("button", { onclick }, reason)));
  }
}

function choose() {
  const [status, measure, sort] = [controls.status.value, controls.measure.value, controls.sort.value];
  const [least, most] = [controls.least.valueAsNumber, controls.most.valueAsNumber];
  const text = controls.text.value.trim().normalize().toLowerCase();
  const bounded = !Number.isNaN(least) || !Number.isNaN(most);
  const key = { file: (photo) => photo.index, status: (photo) => STATUS_ORDER[photo.status] }[sort] ?? ((photo) => photo[sort]);
  const order = Number(controls.order.value);
  chosen = photos
    .filter((photo) => !status || photo.status === status)
    .filter((photo) => !text || `${photo.file}\n${photo.reason}`.normalize().toLowerCase().includes(text))
    .filter((photo) => !bounded || (photo[measure] != null && !(photo[measure] < least || photo[measure] > most)))
    .sort((first, second) => {
      const [a, b] = [key(first), key(second)];
      // Photos without the value come last, in either order.
      return a == null || b == null ? (a == null) - (b == null) : order * ((a > b) - (a < b));
    });
  show(0);
}

function show(number) {
  page = number;
  const [start, end] = [page * PAGE_SIZE, Math.min((page + 1) * PAGE_SIZE, chosen.length)];
  document.querySelector("main").replaceChildren(...chosen.slice(start, end).map(card));
  byId("position").textContent = chosen.length ? `${start + 1} to ${end} of ${chosen.length}` : "No photo matches";
  byId("previous").disabled = page === 0;
  byId("next").disabled = end === chosen.length;
}

function card(photo) {
  const figure = byId("card").content.firstElementChild.cloneNode(true);
  const part = (selector) => figure.querySelector(selector);
  part(".file").textContent = photo.file;
  part(".status").textContent = photo.status;
  part(".status").classList.add(photo.status);
  part(".reason").textContent = photo.reason;
  if (!photo.preview) {
    part(".view").remove();
    part("details").remove();
    return figure;
  }
  part("img").src = photo.preview;
  const rings = [...photo.outlines, ...(photo.truth ?? [])];
  figure.querySelectorAll("polygon").forEach((polygon, at) => polygon.setAttribute("points", rings[at] ?? ""));
  part(".vcdr").textContent = `vCDR ${photo.vcdr.toFixed(2)}`;
  part(".interval").textContent =
    `${photo.vcdr_low.toFixed(2)} to ${photo.vcdr_high.toFixed(2)}` + (photo.eye ? `, ${photo.eye} eye` : "");
  if (photo.disc_dice != null) {
    const cup = photo.cup_dice == null ? "" : `, cup ${format(photo.cup_dice)}; true vCDR ${photo.true_vcdr.toFixed(2)}`;
    part(".scores").textContent = `Dice: disc ${format(photo.disc_dice)}${cup}`;
  }
  const sort = controls.sort.value;
  if (measures.includes(sort) && !["vcdr", "lower_dice"].includes(sort)) {
    part(".sorted").textContent = `${sort} ${format(photo[sort])}`;
  }
  part("details").ontoggle = () => {
    const known = measures.filter((name) => photo[name] != null);
    part("dl").replaceChildren(...known.flatMap((name) => [element("dt", {}, name), element("dd", {}, format(photo[name]))]));
  };
  return figure;
}

function turn(pages) {
  show(page + pages);
  byId("controls").scrollIntoView();
}

controls.sort.append(...["file", "status", ...measures].map((name) => new Option(name)));
controls.sort.value = controls.sort.dataset.first;
controls.measure.append(...measures.filter((name) => name !== "eye").map((name) => new Option(name)));
byId("controls").oninput = byId("controls").onchange = (event) => {
  // Text fields report both events; the second, on leaving the field, would undo a click on a page button.
  if ((event.type === "change") === event.target.matches("select")) choose();
};
byId("controls").onsubmit = (event) => event.preventDefault();
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
drawDistribution();
listReasons();
choose();
