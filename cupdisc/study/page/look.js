// The controls that change only how a photo is shown. They hold from one photo to the next.

import { byId, element, row } from "page/dom.js";
import { action, bind, describeKeys } from "page/keys.js";

const PAN = 60;
const [BRIGHT, MOST_GAIN] = [235, 8];
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function addLookControls(stage, toggleWhole) {
  const slider = (id) =>
    element("input", { id, type: "range", min: -1.5, max: 1.5, step: 0.05, value: 0, oninput: apply });
  const [brightness, contrast] = [slider("brightness"), slider("contrast")];
  const isOn = (button) => button.ariaPressed === "true";
  const toggle = (id, label, key, meaning) => {
    const button = action(id, label, key, () => {
      button.ariaPressed = !isOn(button);
      apply();
    }, { meaning });
    return button;
  };
  const redFree = toggle("red-free-view", "Red-free", "f", "Red-free: the green channel alone");
  const brighten = toggle("brighten", "Brighten", "b", "Brighten each dark photo as far as it needs");
  const reset = action("plain", "Reset", "0", () => {
    [brightness.value, contrast.value, redFree.ariaPressed, brighten.ariaPressed] = [0, 0, false, false];
    apply();
  }, { meaning: "Show the photo as it is" });
  stage.addEventListener("picture", apply);

  function apply() {
    const needed = isOn(brighten) ? Math.min(Math.max(BRIGHT / (stage.highlight() || 1), 1), MOST_GAIN) : 1;
    const gain = needed * 2 ** brightness.valueAsNumber;
    const filters = [
      isOn(redFree) && "url(#red-free)",
      gain !== 1 && `brightness(${gain})`,
      contrast.valueAsNumber && `contrast(${2 ** contrast.valueAsNumber})`,
    ];
    stage.setFilter(filters.filter(Boolean).join(" "));
  }

  const bare = (on) => stage.element.classList.toggle("bare", on);
  const hide = action("hide", "Hide", "h", () => bare(true), { meaning: "Hide the outlines while held" });
  Object.assign(hide, { onclick: null, onpointerdown: () => bare(true), oncontextmenu: () => false });
  for (const type of ["keyup", "pointerup", "pointercancel", "blur"]) {
    addEventListener(type, () => bare(false));
  }

  for (const [keys, factor] of [["+=", 1.3], ["-", 1 / 1.3]]) {
    for (const key of keys) bind(key, () => stage.zoom(factor), { repeats: true });
  }
  for (const [key, [x, y]] of Object.entries(ARROWS)) {
    bind(`Shift+${key}`, () => stage.pan(-PAN * x, -PAN * y), { repeats: true });
  }
  describeKeys("+ −", "Zoom, as do the wheel and two fingers");
  describeKeys("Shift+arrows", "Pan, as does dragging the photo");
  const whole = action("whole", "Whole", "w", toggleWhole, { meaning: "The whole photo, or the disc again" });
  byId("look").append(
    row(whole, hide, redFree, brighten),
    row(element("label", {}, "Brightness", brightness), element("label", {}, "Contrast", contrast), reset),
  );
}
