// Choosing a clip, and moving through it.

import { scene } from "./data.js";
import { byId, fillList, searchable } from "./dom.js";
import { flagged, showFindings } from "./findings.js";
import { shortcuts } from "./navigation.js";
import { redraw, stage } from "./stage.js";

let isPlaying = false;
let before = null;

const lastFrame = () => (stage.clip?.frames ?? 1) - 1;

function play(isOn) {
  isPlaying = isOn && lastFrame() > 0;
  if (isPlaying && stage.frame >= lastFrame()) stage.frame = 0;
  if (!isPlaying) stage.frame = Math.round(stage.frame);
  before = null;
  byId("play").textContent = isPlaying ? "Pause" : "Play";
  redraw();
}

function seek(frame) {
  const count = lastFrame() + 1;
  stage.frame = (Math.round(frame) + count) % count;
  play(false);
}

function tick(now) {
  if (isPlaying) {
    stage.frame += ((now - (before ?? now)) / 1000) * stage.clip.fps * byId("speed").value;
    before = now;
    if (byId("loop").checked) stage.frame %= lastFrame();
    else if (stage.frame >= lastFrame()) seek(lastFrame());
  }
  const seconds = (stage.frame / (stage.clip?.fps ?? 1)).toFixed(2);
  byId("frame").value = Math.round(stage.frame);
  byId("clock").value = `${Math.round(stage.frame)} / ${lastFrame()} · ${seconds} s`;
  return isPlaying;
}

/** Play a clip from its start. -1 is the stance. */
export function chooseClip(number) {
  const clip = scene.clips[number];
  byId("clip-list").value = number;
  byId("clip-about").textContent = clip?.about ?? "";
  showFindings(byId("clip-findings"), clip?.findings ?? []);
  stage.clip = clip?.frames ? clip : null;
  stage.frame = 0;
  byId("playing").value = stage.clip ? number : -1;
  byId("frame").max = lastFrame();
  for (const id of ["transport", "pace"]) byId(id).hidden = !lastFrame();
  play(true);
}

export function startTimeline() {
  const entries = scene.clips.map((clip, value) => ({
    value,
    text: flagged(clip.name, clip.findings),
    group: clip.group,
    words: clip.actions,
    absent: !clip.frames,
  }));
  entries.unshift({ value: -1, text: "Standing", group: "Stance" });
  fillList(
    byId("playing"),
    entries.filter((entry) => !entry.absent),
  );
  searchable(byId("clip-list"), byId("find-clip"), entries);
  for (const id of ["playing", "clip-list"]) byId(id).onchange = () => chooseClip(byId(id).value);
  byId("frame").oninput = () => seek(byId("frame").valueAsNumber);
  const controls = [
    ["play", " ", () => play(!isPlaying)],
    ["back", ",", () => seek(stage.frame - 1)],
    ["forward", ".", () => seek(stage.frame + 1)],
  ];
  for (const [id, key, act] of controls) {
    byId(id).onclick = act;
    shortcuts.set(key, act);
  }
  stage.tick = tick;
  chooseClip(-1);
}
