// Starts the page for `cupdisc review`, and keeps it in step with the results folder.

import { byId, element } from "page/dom.js";
import { Page } from "page/page.js";
import { showMethods } from "page/summary.js";
import { Editor } from "editor/editor.js";
import { Learning } from "editor/learning.js";
import { choice, notify } from "editor/notices.js";
import { Outbox } from "editor/outbox.js";
import { call, source } from "editor/server.js";
import { Work } from "editor/work.js";

const POLL_MS = 2000;

const loaded = await call("study").catch((error) => {
  byId("counts").textContent = `The study cannot be opened: ${error.message}`;
  throw error;
});
const page = new Page(source, loaded, loaded.audit ? "file" : "doubt");
const { study, viewer } = page;
const outbox = new Outbox(loaded.key, { onsaved, onrefused });
const work = new Work(outbox, loaded.grader);
const editor = viewer.editor = new Editor(page, work, loaded.audit);
const learning = loaded.audit ? null : new Learning(page, () => outbox.empty());
const [bar, count] = [element("progress"), element("span")];
const start = element("button", {
  id: "start",
  type: "button",
  className: "primary",
  onclick: goToUndecided,
});
let { changes } = loaded;

function showProgress() {
  const [decided, all] = [
    study.photos.reduce((sum, photo) => sum + Boolean(photo.verdict), 0),
    study.photos.length,
  ];
  Object.assign(bar, { max: all || 1, value: decided });
  count.textContent = `${decided} of ${all} decided${loaded.grader && `. You are ${loaded.grader}`}`;
  start.textContent = decided ? "Go on reviewing" : "Start reviewing";
  start.hidden = decided === all;
}

/** Only while it is in view, so that a large study's saves do not wait for it. */
async function followLearning() {
  if (viewer.photo || !learning) return;
  const before = [...study.suggested].join();
  await learning.refresh();
  if (page.router.route.suggested && before !== [...study.suggested].join()) await page.show();
}

function goToUndecided() {
  const photo = page.chosen.find(({ verdict }) => !verdict) ?? page.chosen[0];
  if (photo) page.router.go({ photo: photo.id });
}

async function onsaved(change, { entry, card, aside }) {
  study.update(entry);
  showProgress();
  if (aside) offerAgain(change);
  if (editor.sheet?.id === change.id) {
    viewer.card = editor.sheet.card = card;
    if (!viewer.stage.dragging) viewer.showFacts();
    if (aside || byId("history").open) await refreshOpenPhoto();
  } else {
    work.forget(change.id);
    if (!viewer.photo && !page.router.route.photo) page.show();
  }
}

function offerAgain(change) {
  const name = `aside ${change.id}`;
  const useMine = async () => {
    const { token } = await call("state", change.id);
    outbox.add({ ...change, after: token, token: crypto.randomUUID() });
  };
  const text = `${
    nameOf(change)
  } was changed elsewhere in the meantime. That version stands, and yours is in its history.`;
  notify(name, text, choice(name, "Use mine", useMine), choice(name, "Keep that one"));
}

function onrefused(change, error) {
  const name = `refused ${change.id}`;
  notify(name, `A change to ${nameOf(change)} was not saved: ${error.message}.`, choice(name, "Close"));
  if (editor.sheet?.id === change.id) refreshOpenPhoto();
  else work.forget(change.id);
}

const nameOf = ({ id }) => study.byId.get(id)?.file ?? id;

async function refreshOpenPhoto() {
  const { sheet } = editor;
  if (!sheet || viewer.stage.dragging) return;
  const [content, isOthers] = [sheet.content, await work.refresh(sheet).catch(() => false)];
  if (sheet !== editor.sheet || viewer.stage.dragging) return;
  if (isOthers) study.update(sheet.entry);
  if (sheet.content !== content) {
    viewer.forgetPictures();
    return page.show();
  }
  if (!isOthers) return editor.listHistory();
  viewer.card = sheet.card;
  viewer.showFacts();
  editor.show();
}

/** Take in what other tabs, other programs and `cupdisc segment` have done. */
async function follow() {
  const news = await call("study", changes);
  changes = news.changes;
  notify("views", news.problem);
  showMethods(news.methods);
  if (news.rows) {
    study.load(news);
    work.forgetAll();
    viewer.forgetPictures();
    await page.show({ afresh: true });
  } else if (news.changed.length) {
    for (const entry of news.changed) {
      study.update(entry);
      if (entry[0] === editor.sheet?.id) await refreshOpenPhoto();
      else work.forget(entry[0]);
    }
    if (!viewer.photo) await page.show();
  }
  showProgress();
}

async function poll() {
  await follow().then(() => outbox.answered(), (error) => (outbox.trouble = error));
  setTimeout(poll, POLL_MS);
}

document.title = `${loaded.name} · ${document.title}`;
document.body.classList.toggle("audit", loaded.audit);
byId("history").ontoggle = refreshOpenPhoto;
byId("progress").append(bar, count, start);
showProgress();
// What an earlier visit left unsaved goes first, so that the photos open as they were left.
await Promise.race([outbox.send(), new Promise((resolve) => setTimeout(resolve, POLL_MS))]);
setTimeout(poll, POLL_MS);
if (page.router.route.suggested) await learning?.refresh();
page.onoverview = followLearning;
await page.show();
if (!viewer.photo && page.chosen.length) editor.askForPhotos(await work.open(page.chosen[0].id));
