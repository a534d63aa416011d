// What the page shows stands in its address, so that a reload and the Back button keep it.

export const FILTERS = { status: "", verdict: "", reason: "", text: "", least: "", most: "", suggested: "" };

export class Router {
  constructor(sort, onchange) {
    this.defaults = { ...FILTERS, measure: "vcdr", sort, order: "up", page: "1", photo: "" };
    this.onchange = onchange;
    addEventListener("popstate", () => onchange(this.route));
  }

  get route() {
    return { ...this.defaults, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  }

  link(changes) {
    const pairs = Object.entries({ ...this.route, ...changes });
    return `#${new URLSearchParams(pairs.filter(([name, value]) => String(value) !== this.defaults[name]))}`;
  }

  go(changes, { replace = false } = {}) {
    history[replace ? "replaceState" : "pushState"](null, "", this.link(changes));
    return this.onchange(this.route);
  }
}
