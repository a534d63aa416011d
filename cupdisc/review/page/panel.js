// The editor's buttons and fields, with their keys.

import { byId, element, fill, row } from "page/dom.js";
import { action, bind, describeKeys } from "page/keys.js";

const REASONS = [
  ["Blurred", "too blurred or hazy to grade"],
  ["Exposure", "too dark or too bright to grade"],
  ["Cut off", "the disc is not all in view"],
  ["No disc", "the photo shows no disc"],
  ["Unclear edge", "the disc's or the cup's edge cannot be told"],
];

/** Calls the methods of an `Editor`. */
export function buildPanel(editor) {
  // A key acts on the photo that was open when it was pressed, once that has arrived.
  const on = (id, label, key, run, meaning) =>
    action(id, label, key, () => editor.whenOpen(run), { meaning });
  const reason = element("input", {
    id: "reason",
    maxLength: 500,
    placeholder: "Other (R)",
    ariaLabel: "Other reason",
  });
  const note = element("input", { id: "note", maxLength: 2000, placeholder: "Note (T)", ariaLabel: "Note" });
  const eye = element("select", { id: "eye", ariaLabel: "The eye's side", title: "The eye's side (E)" });
  const leave = () => byId("stage").focus();

  const accept = on(
    "accept",
    "Accept, and next",
    "a",
    () => editor.accept(),
    "Accept the outlines, and go on",
  );
  accept.className = "primary";
  const rejections = REASONS.map(([label, why], at) =>
    on(`reject-${at + 1}`, label, `${at + 1}`, () => editor.reject(why), `Reject: ${why}`)
  );
  const decide = element("section", { id: "decide" }, row(accept), row("Reject:", ...rejections, reason));
  const correct = element(
    "section",
    { id: "correct" },
    row(
      action("undo", "Undo", "z", () => editor.undo(), {
        meaning: "Undo, also a verdict on an earlier photo",
      }),
      action("redo", "Redo", "y", () => editor.redo()),
      on(
        "models",
        "Model's",
        "m",
        () => editor.backToModels(),
        "Back to the model's outlines, with no verdict",
      ),
      on("no-cup", "No cup", "n", () => editor.toggleCup(), "This disc has no cup; again, to draw one"),
    ),
    row(
      on(
        "point",
        "Point",
        "p",
        () => editor.toggleTool("point"),
        "Point at the disc, for the model to outline",
      ),
      on("draw", "Draw", "o", () => editor.toggleTool("disc"), "Draw a disc and a cup from nothing"),
      on("smooth", "Smooth", "s", () => editor.handles.smooth(), "Make an oval of the outline last touched"),
      on("draw-cup", "Draw cup", "u", () => editor.toggleTool("cup"), "Draw the cup afresh"),
    ),
    row(
      on("fovea", "Fovea", "v", () => editor.toggleTool("fovea"), "Show the fovea, and move it"),
      eye,
      note,
    ),
  );
  byId("facts").after(decide, correct);
  const history = element("details", { id: "history" }, element("summary", {}, "History"), element("ol"));
  byId("measurements").before(history);
  byId("measurements").after(element("dl", { id: "own-columns" }));

  bind("Ctrl+z", () => editor.undo());
  for (const key of ["Ctrl+y", "Ctrl+Shift+z"]) bind(key, () => editor.redo());
  bind("Escape", () => editor.escape());
  for (
    const [key, meaning, run] of [
      ["r", "Reject for a reason that you type; Enter ends it", () => reason.focus()],
      ["t", "Type a note", () => note.focus()],
      ["e", "Set the eye's side: right, left, or as found", () => editor.whenOpen(() => editor.nextEye())],
      ["d", "Go to the disc's handles", () => editor.whenOpen(() => editor.focusHandles("disc"))],
      ["c", "Go to the cup's handles", () => editor.whenOpen(() => editor.focusHandles("cup"))],
    ]
  ) {
    bind(key, run);
    describeKeys(key.toUpperCase(), meaning);
  }
  describeKeys("Tab, arrows", "On the handles: choose one, and move it; further with Shift. Esc leaves them");

  reason.onkeydown = ({ key }) => {
    if (key !== "Enter" || !reason.value.trim()) return;
    const why = reason.value;
    leave();
    editor.whenOpen(() => editor.reject(why));
  };
  note.oninput = () => editor.typeNote(note.value);
  note.onblur = () => editor.saveNote();
  note.onkeydown = ({ key }) => {
    if (key === "Enter") leave();
  };
  eye.onchange = () => {
    editor.change({ eye: eye.value || null });
    leave();
  };
}

export function showPanel(sheet, { tool, work, isTyping }) {
  const { outlines, note, eye } = sheet?.state ?? {};
  for (
    const control of document.querySelectorAll(
      "#decide :is(button, input), #correct :is(button, input, select)",
    )
  ) {
    control.disabled = !sheet;
  }
  [byId("undo").disabled, byId("redo").disabled] = [!work.done.length, !work.undone.length];
  if (!sheet) return;
  for (const id of ["accept", "no-cup", "draw-cup", "smooth"]) byId(id).disabled = !outlines;
  for (const id of ["point", "draw", "fovea"]) byId(id).disabled = sheet.missing;
  const pressed = {
    point: tool === "point",
    fovea: tool === "fovea",
    draw: tool === "disc",
    "draw-cup": tool === "cup",
    "no-cup": outlines?.no_cup,
  };
  for (const [id, isPressed] of Object.entries(pressed)) byId(id).ariaPressed = Boolean(isPressed);
  if (!isTyping && byId("note").value !== note) byId("note").value = note;
  const found = new Option(`Eye: ${sheet.photos_eye ? `${sheet.photos_eye}, as found` : "not known"}`, "");
  fill(byId("eye"), found, new Option("Right eye", "right"), new Option("Left eye", "left"));
  byId("eye").value = eye ?? "";
  const cells = Object.entries(sheet.columns);
  fill(
    byId("own-columns"),
    ...cells.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}
