// Outlines as SVG, in the photo's own pixels.

import { svg } from "page/dom.js";

/** `outlines` and `truth` are each the points of a disc and a cup. */
export function polygonsOf(outlines, truth) {
  const polygon = (kind, points) => points && svg("polygon", { class: kind, points: String(points) });
  return [
    ...(truth ?? []).flatMap((points) => [polygon("beneath", points), polygon("truth", points)]),
    polygon("halo", outlines?.[1]),
    polygon("disc", outlines?.[0]),
    polygon("cup", outlines?.[1]),
  ];
}

/** From a preview's centre and side. */
export const boxOfSquare = ([x, y, side]) => [x - side / 2, y - side / 2, side, side];
