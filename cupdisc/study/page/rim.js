// The rim's width around the clock, from the temporal side through superior, nasal and inferior.

import { element, svg } from "page/dom.js";

const HOURS = [9, 10, 11, 12, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const QUADRANTS = { 9: "T", 12: "S", 3: "N", 6: "I" };
const PLOT = { left: 30, top: 8, width: 290, height: 100, most: 0.5 };

export function rimPlot(values) {
  const { left, top, width, height, most } = PLOT;
  const [x, y] = [(at) => left + (width * at) / 12, (rim) => top + height * (1 - Math.min(rim / most, 1))];
  const line = (prefix, kind) => {
    const widths = HOURS.map((hour) => values[`${prefix}_${String(hour).padStart(2, "0")}_dd`]);
    return widths[0] != null &&
      svg("polyline", { class: kind, points: widths.map((rim, at) => [x(at), y(rim)]) });
  };
  const [plain, aboutFovea] = [line("rim_clock", ""), line("rim_fovea_clock", "about-fovea")];
  if (!plain) return [];
  return [
    svg(
      "svg",
      { viewBox: "0 0 330 140", role: "img", "aria-label": "The rim's width at each clock hour" },
      svg("path", { d: `M${left} ${top}v${height}h${width}` }),
      ...[0, 0.25, most].map((rim) => svg("text", { x: left - 16, y: y(rim) + 4 }, String(rim))),
      ...HOURS.flatMap((hour, at) => [
        svg("text", { x: x(at), y: top + height + 14 }, String(hour)),
        svg("text", { x: x(at), y: top + height + 28 }, QUADRANTS[hour]),
      ]),
      plain,
      aboutFovea,
    ),
    element("small", {}, "Rim width in disc diameters.", aboutFovea && " Dashed: with 9 toward the fovea."),
  ];
}
