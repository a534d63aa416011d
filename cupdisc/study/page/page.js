// The page: an overview or a large view, as its address says.

import { byId } from "page/dom.js";
import { Grid } from "page/grid.js";
import { Study } from "page/photos.js";
import { Router } from "page/route.js";
import { showMethods, showSummary } from "page/summary.js";
import { Viewer } from "page/viewer.js";

export class Page {
  chosen = [];
  onoverview = () => {};
  #chosenFor = "";
  #turn = 0;

  constructor(source, loaded, sort) {
    this.study = new Study(source, loaded);
    this.router = new Router(loaded.evaluation?.scored ? "lower_dice" : sort, () => this.show());
    this.grid = new Grid(this.study, this.router);
    this.viewer = new Viewer(this.study, this.router);
    showMethods(loaded.methods);
  }

  /** While photos are open one after another, their list stays as it is, whatever verdicts they get. */
  async show({ afresh = false } = {}) {
    const [route, turn] = [this.router.route, ++this.#turn];
    const photo = this.study.byId.get(route.photo);
    const choice = this.router.link({ photo: "", page: 1 });
    if (afresh || !photo || choice !== this.#chosenFor || !this.chosen.includes(photo)) {
      const chosen = await this.study.choose(route);
      if (turn !== this.#turn) return;
      [this.chosen, this.#chosenFor] = [chosen, choice];
    }
    const [left, entering] = [this.viewer.photo, photo && byId("viewer").hidden];
    [byId("overview").hidden, byId("viewer").hidden] = [Boolean(photo), !photo];
    document.body.classList.toggle("viewing", Boolean(photo));
    if (entering) byId("stage").focus();
    if (photo) return await this.viewer.show(photo, this.chosen);
    this.viewer.close();
    showSummary(this.study, this.router);
    await this.grid.show(route, this.chosen);
    if (left) this.grid.reveal(left.id);
    this.onoverview();
  }
}
