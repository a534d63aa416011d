// The study's photos, and choosing among them.

const STATUS_ORDER = { failed: 0, review: 1, ok: 2 };
const OWN_KEYS = {
  file: (photo) => photo.position,
  status: (photo) => STATUS_ORDER[photo.status],
  doubt: (photo) => -photo.doubt,
  vcdr: (photo) => photo.vcdr,
};

/** From what `index_entry` gives. */
export function photoOf([id, file, status, reason, verdict, note, vcdr, doubt, patient]) {
  return { id, file, status, reason, verdict, note, vcdr, doubt, patient };
}

export const reasonsOf = (photo) => (photo.reason ? photo.reason.split("; ") : []);

export class Study {
  suggested = new Set();
  #columns = new Map();

  /** `source` gives `cards(photos)`, `column(name, photos)` and `previewUrl(photo, card)`. */
  constructor(source, loaded) {
    this.source = source;
    this.load(loaded);
  }

  load({ rows, evaluation, measures }) {
    this.evaluation = evaluation;
    this.measures = measures;
    this.photos = rows.map(photoOf);
    this.byId = new Map();
    this.photos.forEach((photo, position) => this.byId.set(photo.id, Object.assign(photo, { position })));
    this.#columns.clear();
  }

  update(entry) {
    const photo = photoOf(entry);
    if (this.byId.has(photo.id)) Object.assign(this.byId.get(photo.id), photo);
    else {this.byId.set(
        photo.id,
        this.photos[this.photos.push({ ...photo, position: this.photos.length }) - 1],
      );}
    this.#columns.clear();
  }

  /** The photos that pass the filters of a route, in its order. The one that it shows is always among them. */
  async choose(route) {
    const [least, most] = [parseFloat(route.least), parseFloat(route.most)];
    const measure = !(Number.isNaN(least) && Number.isNaN(most)) && await this.#keyFor(route.measure);
    const text = route.text.trim().normalize().toLowerCase();
    const passes = (photo) =>
      (!route.suggested || this.suggested.has(photo.id)) &&
      (!route.status || photo.status === route.status) &&
      (!route.verdict || (photo.verdict || "none") === route.verdict) &&
      (!route.reason || reasonsOf(photo).includes(route.reason)) &&
      (!text || `${photo.file}\n${photo.reason}\n${photo.note}`.normalize().toLowerCase().includes(text)) &&
      (!measure || (measure(photo) != null && !(measure(photo) < least || measure(photo) > most)));
    const [key, sign] = [await this.#keyFor(route.sort), route.order === "down" ? -1 : 1];
    return this.photos.filter((photo) => photo.id === route.photo || passes(photo)).sort((first, second) => {
      const a = key(first), b = key(second);
      // Photos without the value come last, in either order.
      return a == null || b == null ? (a == null) - (b == null) : sign * ((a > b) - (a < b));
    });
  }

  async #keyFor(name) {
    if (Object.hasOwn(OWN_KEYS, name)) return OWN_KEYS[name];
    const values = this.#columns.get(name) ?? await this.source.column(name, this.photos);
    this.#columns.set(name, values);
    return (photo) => values.get(photo.id);
  }
}
