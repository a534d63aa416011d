// The overview's loop: correct the suggested photos, learn from them, and apply a model.

import { byId, element, fill, row } from "page/dom.js";
import { counted } from "page/labels.js";
import { FILTERS } from "page/route.js";
import { tally } from "page/summary.js";
import { call } from "editor/server.js";

const POLL_MS = 500;
const LEAST_OUTLINED = 5;
const JOBS = { learn: "Learning", apply: "Outlining" };

export class Learning {
  #steps = ["correct", "learn", "apply"].map((name) => element("li", { id: `step-${name}` }));
  #status = element("div", { id: "job", role: "status" });
  #findings = element("div", { id: "findings" });
  #bar = element("progress");
  #left = element("span");
  #state = null;
  #shown = { steps: "", findings: "" };
  #refusal = "";
  #timer = 0;

  /** `settled` resolves once the page's own changes are stored. */
  constructor(page, settled) {
    Object.assign(this, { page, settled });
    const title = element("h2", {}, "Teach the model your way of drawing");
    const parts = [title, element("ol", {}, ...this.#steps), this.#status];
    byId("why").after(element("section", { id: "learning" }, ...parts));
    byId("controls").before(this.#findings);
  }

  /** Ask the server how things stand or, with a name, to do something. */
  async refresh(name = "learning", argument = null) {
    if (name !== "learning") this.#refusal = "";
    try {
      this.#state = await call(name, argument);
    } catch (error) {
      if (error.status) this.#refusal = error.message;
    }
    clearTimeout(this.#timer);
    if (!this.#state) return;
    if (this.#state.job?.running) this.#timer = setTimeout(() => this.refresh(), POLL_MS);
    this.page.study.suggested = new Set(this.#state.suggested);
    this.#show();
  }

  #show() {
    const { job, suggested, models, unchecked } = this.#state;
    const { byId: photos, photos: all } = this.page.study;
    const verdicts = tally(all.map(({ verdict }) => verdict));
    const [corrected, accepted] = ["corrected", "accepted"].map((name) => verdicts.get(name) ?? 0);
    const done = suggested.filter((id) => photos.get(id)?.verdict).length;
    const share = job?.share ?? 0;
    this.#bar.value = share;
    this.#left.textContent = share > 0.05 ? `About ${duration(job.seconds * (1 / share - 1))} left` : "";
    // Drawing them again would take the focus from a button.
    const shown = JSON.stringify([
      [suggested, models, unchecked, corrected, accepted, done, this.#refusal],
      [job?.running, job?.kind, job?.error, job?.notes],
    ]);
    if (shown === this.#shown.steps) return;
    this.#shown.steps = shown;

    const button = (id, label, onclick, more) =>
      element("button", { id, type: "button", onclick, disabled: Boolean(job?.running), ...more }, label);
    const isOpen = done < suggested.length;
    const isReady = corrected >= 2 && corrected + accepted >= LEAST_OUTLINED;
    const newest = models.findLast((model) => model.is_adapted);
    const [correcting, learning, applying] = this.#steps;
    fill(
      correcting,
      row(
        button(
          "suggest",
          isOpen
            ? "Go on correcting"
            : suggested.length
            ? "Suggest ten more"
            : "Correct ten suggested photos",
          () => this.#correct(isOpen),
          { disabled: false },
        ),
        element(
          "small",
          {},
          suggested.length ? `${done} of ${suggested.length} done` : "They span the range of cups",
        ),
      ),
    );
    fill(
      learning,
      row(
        button("learn", "Learn", () => this.settled().then(() => this.refresh("learn")), {
          disabled: job?.running || !isReady,
          className: suggested.length && !isOpen && !newest ? "primary" : "",
        }),
        element(
          "small",
          {},
          `From ${corrected} corrected and ${accepted} accepted. `,
          isReady ? "It takes a minute or two" : "It needs five, two or more of them corrected",
        ),
      ),
    );
    const applyRow = (model) =>
      row(
        button("", `Apply ${titleOf(model)}`, () => this.refresh("apply", model.name), {
          disabled: job?.running || model.photos === unchecked,
          className: model === newest && job?.kind === "learn" ? "primary" : "",
        }),
        element("small", {}, `Has outlined ${model.photos} of the ${counted(unchecked, "unchecked photo")}`),
      );
    fill(
      applying,
      ...(models.length > 1 || models[0].photos < unchecked
        ? models.toReversed().map(applyRow)
        : [element("small", {}, "Apply it to the photos that nobody has checked. Your outlines stay")]),
    );
    const stop = button("stop", "Stop", () => this.refresh("stop"), { disabled: false });
    const error = this.#refusal || (job?.error && `${JOBS[job.kind]} did not finish: ${job.error}`);
    fill(
      this.#status,
      job?.running && row(`${JOBS[job.kind]}…`, this.#bar, stop, this.#left),
      error && element("p", { className: "error" }, `${error[0].toUpperCase()}${error.slice(1)}.`),
      ...(job?.notes ?? []).map((note) => element("p", {}, element("small", {}, note))),
    );
    this.#showFindings(newest, job?.kind === "learn");
  }

  async #correct(isOpen) {
    if (!isOpen) await this.refresh("suggest");
    const { study, router } = this.page;
    const first = study.photos.filter(({ id, verdict }) => study.suggested.has(id) && !verdict);
    if (!first.length) return;
    await router.go({ ...FILTERS, suggested: "yes", sort: "file", order: "up", page: 1 });
    await router.go({ photo: first[0].id });
  }

  async #showFindings(model, open) {
    if ((model?.name ?? "") === this.#shown.findings) return;
    this.#shown.findings = model?.name ?? "";
    const findings = model && await call("findings", model.name).catch(() => null);
    if (!findings) return fill(this.#findings);
    const [headline, ...rest] = findings.text.split("\n\n");
    const plots = Object.entries(findings.plots).map(([alt, src]) => element("img", { alt, src }));
    fill(
      this.#findings,
      element(
        "details",
        { open },
        element("summary", {}, element("b", {}, `${titleOf(model)}: `), headline),
        element("pre", {}, rest.join("\n\n")),
        element("div", { className: "panels" }, ...plots),
      ),
    );
  }
}

/** Without the digest. */
const titleOf = ({ name }) => name.replace(/ \w+$/, "");

const duration = (seconds) =>
  seconds < 100 ? `${Math.ceil(seconds / 5) * 5} s` : `${Math.round(seconds / 60)} min`;
