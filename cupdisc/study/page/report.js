// Starts the page in `report.html`, with the data that lies in that file or beside the previews.

import { byId, element } from "page/dom.js";
import { Page } from "page/page.js";

const study = JSON.parse(byId("study").textContent);
const chunks = new Map();

function loadChunk(number) {
  const inside = byId(`cards-${number}`);
  if (inside) return JSON.parse(inside.textContent).cards;
  // A page from disk may run a script from a file, though it may not fetch one.
  return new Promise((resolve) => {
    const script = element("script", { src: `previews/cards-${number}.js` });
    script.onload = script.onerror = () => resolve(script.cards ?? []);
    document.head.append(script);
  });
}

function cards(photos) {
  return Promise.all(photos.map(async ({ id, position }) => {
    const number = Math.floor(position / study.chunk);
    if (!chunks.has(number)) chunks.set(number, loadChunk(number));
    const card = (await chunks.get(number))[position % study.chunk];
    return card?.id === id ? card : { id, values: {} };
  }));
}

const source = {
  onDisk: true,
  cards,
  column: async (name, photos) => new Map((await cards(photos)).map((card) => [card.id, card.values[name]])),
  previewUrl: (photo, card) =>
    card.square && `previews/${photo.id.split("/").map(encodeURIComponent).join("/")}.jpg`,
};
new Page(source, study, "file").show();
