// All the findings, the build's notes, and what the page leaves out.

import { chooseBone } from "./bones.js";
import { scene } from "./data.js";
import { button, byId, make } from "./dom.js";
import { findingCard } from "./findings.js";
import { chooseSubject } from "./people.js";
import { openTab } from "./tabs.js";
import { chooseClip } from "./timeline.js";

/** A button that goes to the finding's subject, if the page has it. */
function link(finding) {
  const places = [
    ["bones", scene.skeletons[0].findings, chooseBone],
    ["clips", scene.clips.map((clip) => clip.findings), chooseClip],
    ["people", scene.subjects.map((subject) => subject.findings), chooseSubject],
  ];
  for (const [tab, lists, choose] of places) {
    const number = lists.findIndex((findings) => findings.includes(finding));
    if (number < 0) continue;
    return button("Show", () => {
      choose(number);
      openTab(tab);
    });
  }
  return null;
}

function folded(id, title, lines, open) {
  const list = make("ul", {}, ...lines.map((line) => make("li", {}, line)));
  return lines.length ? [make("details", { id, open }, make("summary", {}, title), list)] : [];
}

export function startAudit() {
  const { findings, leftOut, notes, unchecked, monster } = scene;
  byId("audit").append(
    ...(findings.length
      ? findings.map((_, i) => findingCard(i, link(i)))
      : [make("p", {}, "The audit found nothing.")]),
    ...folded("omissions", "Not on this page", leftOut, true),
    ...folded("notes", "The build's notes", notes, true),
    ...folded("unchecked", `Not checked: ${unchecked.length}`, unchecked, false),
    ...folded("monster", "Its Monster, before the skin's scale", monster, false),
  );
  if (findings.length) byId("tab-audit").append(` (${findings.length})`);
  Object.assign(byId("left-out"), {
    hidden: !leftOut.length,
    textContent: "Some things are not on this page. See which.",
  });
  byId("left-out").onclick = () => {
    openTab("audit");
    byId("omissions").scrollIntoView({ block: "nearest" });
  };
}
