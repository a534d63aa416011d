// A patient's photos side by side: a row for each eye, and a column for each visit.

import { byId, element, fill } from "page/dom.js";
import { cardOf } from "page/grid.js";

const SIDES = [["right", "Right eye"], ["left", "Left eye"], [undefined, "Side not known"]];
const MOST_PHOTOS = 200;

export async function showVisits(study, router, current) {
  const photos = study.photos.filter(({ patient }) => patient === current.patient).slice(0, MOST_PHOTOS);
  const cards = await study.source.cards(photos);
  const shown = photos.map((photo, at) => ({ photo, card: cards[at] })).filter(({ card }) => card);
  const dates = [...new Set(shown.map(({ card }) => card.values.date ?? ""))].sort();
  const link = ({ photo, card }) => {
    const { outlined_by: by, model } = card.values;
    const author = by && element("small", {}, by === "person" ? "Outlined by a person" : `Model: ${model}`);
    return Object.assign(cardOf(study, router, photo, card, author), {
      ariaCurrent: photo === current,
      onclick: () => byId("visits").close(),
    });
  };
  const rows = SIDES.map(([eye, title]) => {
    const ofEye = shown.filter(({ card }) => card.values.eye === eye);
    const cell = (date) =>
      element(
        "td",
        {},
        element("div", {}, ...ofEye.filter(({ card }) => (card.values.date ?? "") === date).map(link)),
      );
    return ofEye.length > 0 && element("tr", {}, element("th", { scope: "row" }, title), ...dates.map(cell));
  });
  const head = dates.map((date) => element("th", { scope: "col" }, date || "No date"));
  byId("visits").querySelector("h2").textContent = `Patient ${
    shown[0]?.card.values.patient ?? current.patient
  }`;
  fill(byId("visits").querySelector("table"), element("tr", {}, element("td"), ...head), ...rows);
  byId("visits").showModal();
}
