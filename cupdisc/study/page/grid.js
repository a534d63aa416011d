// The overview's controls and cards. Only one page of cards is in the document.

import { byId, element, fill, svg } from "page/dom.js";
import { factsOf } from "page/facts.js";
import { format, titleOf } from "page/labels.js";
import { boxOfSquare, polygonsOf } from "page/outlines.js";
import { FILTERS } from "page/route.js";

export const PAGE_SIZE = 120;
const ON_EVERY_CARD = ["vcdr", "lower_dice", "eye"];

export class Grid {
  #controls = byId("controls").elements;
  #turn = 0;
  #shown = "";

  constructor(study, router) {
    Object.assign(this, { study, router });
    byId("controls").onsubmit = (event) => event.preventDefault();
    byId("controls").oninput = byId("controls").onchange = ({ type, target }) => {
      // Text fields report both events; the second, on leaving the field, would undo a turn of the page.
      const isList = target.matches("select");
      if ((type === "change") !== isList) return;
      const replace = !isList && router.route[target.name] !== "";
      router.go({ [target.name]: target.value, page: 1 }, { replace });
    };
    byId("clear").onclick = () => router.go({ ...FILTERS, page: 1 });
    for (const [name, step] of [["previous", -1], ["next", 1]]) {
      for (const button of document.querySelectorAll(`.pager .${name}`)) {
        button.onclick = () => {
          router.go({ page: this.page + step });
          // Focus leaves the button, so that Space scrolls.
          document.querySelector(".pager").focus({ preventScroll: true });
          document.querySelector(".pager").scrollIntoView();
        };
      }
    }
  }

  async show(route, chosen) {
    this.#showControls(route);
    const pages = Math.max(Math.ceil(chosen.length / PAGE_SIZE), 1);
    this.page = Math.min(Math.max(parseInt(route.page) || 1, 1), pages);
    const [start, turn] = [(this.page - 1) * PAGE_SIZE, ++this.#turn];
    const photos = chosen.slice(start, start + PAGE_SIZE);
    const cards = await this.study.source.cards(photos);
    // While a batch runs, most changes are to other photos, and drawing the cards again would flicker.
    const shown = JSON.stringify([route, photos, cards]);
    if (turn !== this.#turn) return;
    if (shown !== this.#shown) {
      fill(
        document.querySelector("main"),
        ...photos.map((photo, at) => cards[at] && this.#card(photo, cards[at], route)),
      );
    }
    this.#shown = shown;
    const position = chosen.length
      ? `${start + 1} to ${start + photos.length} of ${chosen.length}`
      : "No photo matches";
    for (const pager of document.querySelectorAll(".pager")) {
      pager.querySelector(".position").textContent = position;
      pager.querySelector(".previous").disabled = this.page === 1;
      pager.querySelector(".next").disabled = this.page === pages;
    }
  }

  reveal(id) {
    [...document.querySelectorAll("main > a")].find((link) => link.dataset.id === id)?.focus();
  }

  #card(photo, card, { sort }) {
    const sorted = sort in card.values && !ON_EVERY_CARD.includes(sort) &&
      element("p", { className: "sorted" }, `${titleOf(sort)}: ${format(card.values[sort])}`);
    return cardOf(this.study, this.router, photo, card, sorted);
  }

  #showControls(route) {
    const { measures } = this.study;
    const lists = {
      sort: ["doubt", "file", "status", ...measures],
      measure: measures.filter((name) => name !== "eye"),
    };
    for (const [name, columns] of Object.entries(lists)) {
      if (this.#controls[name].length === columns.length) continue;
      fill(this.#controls[name], ...columns.map((column) => new Option(titleOf(column), column)));
    }
    for (const [name, value] of Object.entries(route)) {
      const control = this.#controls.namedItem(name);
      if (control && control.value !== value) control.value = value;
    }
    byId("clear").hidden = !Object.keys(FILTERS).some((name) => route[name]);
    const only = route.reason ? `“${route.reason}”` : route.suggested && "the suggested";
    byId("clear").textContent = only ? `Only ${only}. Show all` : "Show all";
  }
}

/** A photo's card, as a link to its large view. `more` ends its caption. */
export function cardOf({ source }, router, photo, card, ...more) {
  const src = source.previewUrl(photo, card);
  const view = src && element(
    "div",
    { className: "view" },
    element("img", { src, alt: "", loading: "lazy", onerror: (event) => event.target.remove() }),
    card.square &&
      svg("svg", { viewBox: boxOfSquare(card.square) }, ...polygonsOf(card.polygons, card.values.truth)),
  );
  const caption = element("figcaption", {}, ...factsOf(photo, card.values), ...more);
  const link = element(
    "a",
    { href: router.link({ photo: photo.id }) },
    element("figure", {}, view, caption),
  );
  link.dataset.id = photo.id;
  return link;
}
