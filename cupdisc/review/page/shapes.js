// Changing closed curves. A curve is many points (x, y), so that what is not touched stays exactly as it was.

const TURN = 2 * Math.PI;
const LEAST_SHARE = 0.08; // to which one drag can shrink a radius
const SLACK = 0.6; // pixels by which a cup may pass the disc's curve, as two curves around the same pixels can

export const minus = ([x, y], [u, v]) => [x - u, y - v];
export const length = ([x, y]) => Math.hypot(x, y);
export const angleOf = ([x, y]) => Math.atan2(y, x);
export const along = (
  [x, y],
  angle,
  distance,
) => [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];

/** The middle of a curve's extents, and its longer one. */
export function squareOf(curve) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of curve) {
    [left, top, right, bottom] = [
      Math.min(left, x),
      Math.min(top, y),
      Math.max(right, x),
      Math.max(bottom, y),
    ];
  }
  return [(left + right) / 2, (top + bottom) / 2, Math.max(right - left, bottom - top)];
}

export const centreOf = (curve) => squareOf(curve).slice(0, 2);

export function circle(centre, radius) {
  return Array.from({ length: 360 }, (_, degrees) => along(centre, (degrees * TURN) / 360, radius));
}

/** A function from an angle to the curve's distance from its centre. */
export function radiiOf(curve) {
  const centre = centreOf(curve);
  const polar = curve.map((point) => [angleOf(minus(point, centre)), length(minus(point, centre))]);
  polar.sort((first, second) => first[0] - second[0]);
  const all = [[polar.at(-1)[0] - TURN, polar.at(-1)[1]], ...polar, [polar[0][0] + TURN, polar[0][1]]];
  return (direction) => {
    const angle = wrapped(direction);
    let [low, high] = [0, all.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      [low, high] = all[middle][0] <= angle ? [middle, high] : [low, middle];
    }
    const share = (angle - all[low][0]) / (all[high][0] - all[low][0] || 1);
    return all[low][1] + share * (all[high][1] - all[low][1]);
  };
}

export const moved = (curve, [right, down]) => curve.map(([x, y]) => [x + right, y + down]);

export function scaled(curve, factor) {
  const [x, y] = centreOf(curve);
  const by = Math.max(factor, LEAST_SHARE);
  return curve.map(([u, v]) => [x + (u - x) * by, y + (v - y) * by]);
}

/** Move one side outward by stretching that half of the curve, so that an oval stays an oval. */
export function stretched(curve, angle, distance) {
  const [centre, radius] = [centreOf(curve), radiiOf(curve)(angle)];
  const growth = Math.max(distance / radius, LEAST_SHARE - 1);
  return curve.map((point) =>
    along(point, angle, growth * Math.max(projected(minus(point, centre), angle), 0))
  );
}

/** Move the curve outward at an angle, and less and less up to `reach` on either side. */
export function bulged(curve, angle, distance, reach) {
  const centre = centreOf(curve);
  return curve.map((point) => {
    const [direction, radius] = [angleOf(minus(point, centre)), length(minus(point, centre))];
    const away = Math.abs(wrapped(direction - angle)) / reach;
    const weight = away < 1 ? Math.cos((away * Math.PI) / 2) ** 2 : 0;
    return along(point, direction, Math.max(weight * distance, (LEAST_SHARE - 1) * radius));
  });
}

/** The curve without its lumps: only the waves of its radius that make an oval or an egg remain. */
export function smoothed(curve) {
  const [centre, radii] = [centreOf(curve), radiiOf(curve)];
  const angles = Array.from({ length: 360 }, (_, degrees) => (degrees * TURN) / 360);
  // An ellipse about its centre has no other waves in the inverse square of its radius.
  const values = angles.map((angle) => radii(angle) ** -2);
  const mean = (weight) =>
    angles.reduce((sum, angle, at) => sum + values[at] * weight(angle), 0) / angles.length;
  const waves = [1, 2].flatMap((order) => [Math.cos, Math.sin].map((wave) => (angle) => wave(order * angle)));
  const [level, heights] = [mean(() => 1), waves.map((wave) => 2 * mean(wave))];
  return angles.map((angle) => {
    const value = waves.reduce((sum, wave, at) => sum + heights[at] * wave(angle), level);
    return along(centre, angle, Math.max(value, level / 4) ** -0.5);
  });
}

/** The cup, held inside the disc. One whose middle would leave the disc is carried along. */
export function inside(cup, disc) {
  const [centre, radii] = [centreOf(disc), radiiOf(disc)];
  const beyond = (point, share) => {
    const direction = angleOf(minus(point, centre));
    return [direction, length(minus(point, centre)) - share * radii(direction)];
  };
  const [direction, excess] = beyond(centreOf(cup), 0.85);
  return (excess > 0 ? moved(cup, along([0, 0], direction, -excess)) : cup).map((point) => {
    const [outward, over] = beyond(point, 1);
    return over > SLACK ? along(point, outward, SLACK - over) : point;
  });
}

export const projected = ([x, y], angle) => x * Math.cos(angle) + y * Math.sin(angle);

const wrapped = (angle) => angle - TURN * Math.round(angle / TURN);
