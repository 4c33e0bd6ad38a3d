// The face editor: the skin's own sliders under the game's names, its styles and colours, and expressions.

import { scene } from "./data.js";
import { button, byId, make } from "./dom.js";
import { lerp } from "./maths.js";
import { frame, redraw } from "./stage.js";

const STYLES = { hair: "Hair", beard: "Beard", eyebrow: "Brows" };

const differ = (list) => new Set(list.map((entry) => JSON.stringify(entry))).size > 1;

function changed(actor) {
  actor.dress();
  redraw();
}

function slider(actor, text, values, key, { max = 1, step = "any", shown = (value) => value.toFixed(2) } = {}) {
  const output = make("output", {}, shown(values[key]));
  const input = make("input", { type: "range", min: 0, max, step, value: values[key], ariaLabel: text });
  input.oninput = () => {
    values[key] = input.valueAsNumber;
    output.value = shown(values[key]);
    changed(actor);
  };
  return make("label", { className: "row" }, text, input, output);
}

function choice(actor, text, values, key, options) {
  const select = make(
    "select",
    { ariaLabel: text },
    ...options.map(([value, name]) => make("option", { value }, name)),
  );
  select.value = values[key];
  select.onchange = () => {
    values[key] = Number(select.value);
    changed(actor);
  };
  return make("label", { className: "row" }, text, select);
}

function bodyRows(actor) {
  const { look, skin } = actor;
  const colour = (text, key, list) =>
    differ(list) && slider(actor, text, look, key, { max: list.length - 1, step: 1, shown: String });
  const girth = (text, key) => skin.girths.some((row) => row.key === key) && slider(actor, text, look, key);
  const styles = Object.entries(STYLES).filter(([kind]) => differ(skin.styles[kind]));
  return [
    slider(actor, "Height", look, "height"),
    girth("Weight", "weight"),
    girth("Build", "build"),
    colour("Skin colour", "tone", skin.tones),
    styles.length > 0 && colour("Hair colour", "hairColour", skin.hairColours),
    ...styles.map(([kind, text]) => {
      const options = skin.styles[kind].map((style, place) => [place, `${place}: ${style.name || "none"}`]);
      return choice(actor, text, look.styles, kind, options);
    }),
  ];
}

function motionRows(actor) {
  const { look, skin } = actor;
  const speaks = skin.expressions.length > 0;
  return [
    speaks && choice(actor, "Expression", look, "expression", [[0, "none"], ...skin.expressions]),
    speaks && slider(actor, "Its strength", look, "amount"),
    skin.hasGrips && choice(actor, "Hands", look, "grip", [[0, "as the clip asks"], ...scene.grips]),
  ];
}

function faceGroups(actor) {
  const moving = actor.skin.sliders.filter((key) => key.moves);
  return [...new Set(moving.map((key) => key.group))].map((group) => {
    const rows = moving
      .filter((key) => key.group === group)
      .map(({ id, name, low, high }) => {
        const shown = (share) => lerp(low, high, share).toFixed(2);
        const row = slider(actor, name, actor.look.sliders, id, { shown });
        return Object.assign(row, { title: `${id}: from ${low} to ${high}` });
      });
    return make("details", {}, make("summary", { onclick: () => frame("head") }, group), ...rows);
  });
}

/** The controls for one actor. With null, the tab goes. */
export function showLooks(actor) {
  byId("tab-looks").hidden = !actor;
  if (!actor) return;
  const reset = button("Reset the looks", () => {
    actor.resetLook();
    showLooks(actor);
    redraw();
  });
  const rows = [...bodyRows(actor), ...motionRows(actor), ...faceGroups(actor), make("p", {}, reset)];
  byId("looks").replaceChildren(...rows.filter(Boolean));
}
