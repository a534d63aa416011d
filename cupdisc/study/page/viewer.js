// The large view of one photo, and stepping through the chosen ones.

import { byId, element, fill } from "page/dom.js";
import { factsOf } from "page/facts.js";
import { PAGE_SIZE } from "page/grid.js";
import { action } from "page/keys.js";
import { format, titleOf } from "page/labels.js";
import { addLookControls } from "page/look.js";
import { boxOfSquare, polygonsOf } from "page/outlines.js";
import { rimPlot } from "page/rim.js";
import { Stage } from "page/stage.js";
import { showVisits } from "page/visits.js";

const MARGIN = 1.12; // around a preview's square, which shows more of the vessels
const AHEAD = [1, 2, -1];

export class Viewer {
  stage = new Stage();
  /** Where there is one, it has `open(photo)`, `close()` and `prefetch(photo)`. */
  editor = null;
  photo = null;
  card = null;
  #chosen = [];
  #position = element("span", { id: "position" });
  #pictures = new Map();
  #whole = null;
  #showsWhole = false;

  constructor(study, router) {
    Object.assign(this, { study, router });
    const step = (by, id, key, meaning) =>
      action(id, by < 0 ? "‹" : "›", key, () => this.step(by), { meaning, repeats: true });
    byId("steps").append(
      action("close", "All photos", "Escape", () => this.leave(), { meaning: "Back to all photos" }),
      step(-1, "previous", "ArrowLeft", "The previous photo"),
      this.#position,
      step(1, "next", "ArrowRight", "The next photo"),
    );
    const visits = () => this.photo?.patient && showVisits(study, router, this.photo);
    byId("measurements").before(
      action("show-visits", "Visits and fellow eye", "g", visits, {
        meaning: "All of this patient's photos",
      }),
    );
    addLookControls(this.stage, () => this.frame(!this.#showsWhole));
    byId("measurements").ontoggle = () => this.showFacts();
  }

  /** Returns whether there was a photo to go to. */
  step(by) {
    const photo = this.#chosen[this.#chosen.indexOf(this.photo) + by];
    if (photo) this.router.go({ photo: photo.id }, { replace: true });
    return Boolean(photo);
  }

  leave() {
    return this.router.go({ photo: "", page: Math.floor(this.#chosen.indexOf(this.photo) / PAGE_SIZE) + 1 });
  }

  close() {
    this.stage.cancelDrag();
    this.editor?.close();
    this.photo = null;
  }

  async show(photo, chosen) {
    this.close();
    const at = chosen.indexOf(photo);
    [this.photo, this.#chosen, this.card, this.#whole] = [photo, chosen, null, null];
    this.#position.textContent = `${at + 1} of ${chosen.length}`;
    [byId("previous").disabled, byId("next").disabled] = [at === 0, at === chosen.length - 1];
    byId("show-visits").hidden = !photo.patient;
    this.hint("");
    this.stage.showPictures([]);
    this.stage.showOutlines([]);
    this.showFacts();
    const whole = this.#wholePicture(photo);
    const card = await (this.editor?.open(photo) ?? this.study.source.cards([photo]).then(([only]) => only));
    if (photo !== this.photo || !card) return;
    this.card = card;
    this.showFacts();
    this.frame(false);
    if (!this.editor) this.stage.showOutlines(polygonsOf(card.polygons, card.values.truth));
    if (!this.editor && !card.square) {
      this.hint("This report has no picture of it; cupdisc review shows the photo.");
    }
    if (!whole.image) this.#showPreview(photo, card);
    const image = whole.image ?? await whole.loaded;
    if (photo !== this.photo) return;
    if (image) {
      this.#whole = [0, 0, image.width, image.height];
      this.stage.showPictures([{ image, box: this.#whole }]);
      if (!card.square) this.frame(true);
    }
    this.#prefetch(AHEAD.map((by) => chosen[at + by]).filter(Boolean));
  }

  frame(whole, square = this.card?.square) {
    this.#showsWhole = Boolean(this.#whole) && (whole || !square);
    if (this.#showsWhole) this.stage.fit(this.#whole);
    else if (square) {
      this.stage.fit(boxOfSquare([square[0], square[1], square[2] * (this.editor ? MARGIN : 1)]));
    }
  }

  /** Without limits, while only the preview is at hand. */
  get wholeSize() {
    const [, , width, height] = this.#whole ?? [0, 0, Infinity, Infinity];
    return { width, height };
  }

  hint(text) {
    byId("hint").textContent = text;
  }

  /** `values` take the place of the card's, as during a drag. */
  showFacts(values = this.card?.values ?? {}) {
    if (!this.photo) return;
    fill(byId("facts"), ...factsOf(this.photo, values));
    if (!byId("measurements").open) return;
    fill(byId("rim"), ...rimPlot(values));
    const pairs = Object.entries(values).filter(([name]) => name !== "truth");
    const terms = pairs.flatMap((
      [name, value],
    ) => [element("dt", {}, titleOf(name)), element("dd", {}, format(value))]);
    fill(byId("measurements").querySelector("dl"), ...terms);
  }

  forgetPictures() {
    this.#pictures.clear();
  }

  async #showPreview(photo, card) {
    if (!card.square) return;
    const image = element("img", { src: this.study.source.previewUrl(photo, card) });
    const isWhole = await image.decode().then(() => true, () => false);
    if (isWhole && photo === this.photo && !this.#whole) {
      this.stage.showPictures([{ image, box: boxOfSquare(card.square) }]);
    }
  }

  #wholePicture(photo) {
    if (!this.#pictures.has(photo.id)) {
      const picture = {};
      picture.loaded = Promise.resolve(this.study.source.picture?.(photo)).then(
        (image) => (picture.image = image),
        () => void this.#pictures.delete(photo.id),
      );
      this.#pictures.set(photo.id, picture);
    }
    return this.#pictures.get(photo.id);
  }

  #prefetch(neighbours) {
    const wanted = [this.photo, ...neighbours].map((photo) => photo.id);
    for (const [id, picture] of this.#pictures) {
      if (wanted.includes(id)) continue;
      this.#pictures.delete(id);
      picture.loaded.then((image) => image?.close());
    }
    for (const photo of neighbours) {
      this.#wholePicture(photo);
      this.editor?.prefetch(photo);
    }
  }
}
