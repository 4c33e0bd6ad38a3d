// The list of who can be shown, and what the chosen one wears.

import { scene } from "./data.js";
import { byId, checkbox, make, searchable } from "./dom.js";
import { flagged, showFindings } from "./findings.js";
import { showLooks } from "./looks.js";
import { frame, redraw, show, stage } from "./stage.js";

function wornRow(actor, { slot, name, note, on }) {
  const text = `${slot}: ${name}`;
  const remark = note && make("small", {}, note);
  if (!actor.figure.pieces.some((piece) => piece.slot === slot || piece.hiddenBy.includes(slot))) {
    return make("label", {}, text, remark);
  }
  const change = (isOn) => {
    actor.worn[isOn ? "add" : "delete"](slot);
    actor.dress();
    redraw();
  };
  return checkbox(text, on, change, remark);
}

export function chooseSubject(number) {
  const subject = scene.subjects[number];
  byId("subjects").value = number;
  byId("about").textContent = subject.about;
  showFindings(byId("subject-findings"), subject.findings);
  byId("worn").replaceChildren();
  if (!subject.figures.length) return;
  show(subject.figures.map((figure) => scene.figures[figure]));
  const [actor, another] = stage.actors;
  if (!another) byId("worn").append(...actor.figure.worn.map((item) => wornRow(actor, item)));
  showLooks(another ? null : actor);
}

export function startPeople() {
  const entries = scene.subjects.map((subject, value) => ({
    value,
    text: flagged(subject.label, subject.findings),
    group: subject.group,
    words: subject.id,
    absent: !subject.figures.length,
  }));
  searchable(byId("subjects"), byId("find-subject"), entries);
  byId("subjects").onchange = () => chooseSubject(byId("subjects").value);
  byId("human").onchange = () => {
    stage.showsHuman = byId("human").checked;
    if (stage.framed) frame(stage.framed);
    redraw();
  };
  for (const { name, page } of scene.races) byId("races").append(make("a", { href: page }, name));
  chooseSubject(scene.opening);
}
