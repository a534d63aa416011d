// The table's columns and values, in words.

const TITLES = {
  doubt: "Doubtful first",
  file: "Name",
  vcdr: "vCDR",
  vcdr_low: "vCDR, low end of 90% interval",
  vcdr_high: "vCDR, high end of 90% interval",
  hcdr: "Horizontal CDR",
  area_cdr: "Area CDR",
  disc_fovea_distance_dd: "Disc to fovea (disc diameters)",
  disc_fovea_angle_deg: "Disc to fovea (degrees down)",
  isnt_rule: "ISNT rule holds",
  ist_rule: "IST rule holds",
  is_rule: "IS rule holds",
  lower_dice: "The lower Dice",
  disc_dice: "Disc Dice",
  cup_dice: "Cup Dice",
  vcdr_error: "vCDR error",
  true_vcdr: "True vCDR",
};
const UNITS = { px: "px", mm: "mm", mm2: "mm²", dd: "disc diameters", deg: "degrees" };

export function titleOf(column) {
  const words = column.split("_");
  const unit = UNITS[words.at(-1)] && UNITS[words.pop()];
  const text = words.join(" ").replace(/ ([xy])$/, " centre $1");
  return TITLES[column] ?? text[0].toUpperCase() + text.slice(1) + (unit ? ` (${unit})` : "");
}

export function format(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return value ?? "none";
  return Number.isInteger(value) ? String(value) : value.toFixed(Math.abs(value) < 10 ? 3 : 1);
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
