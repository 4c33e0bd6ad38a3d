// The audit's findings, as they stand beside a person, a clip or a bone.

import { scene } from "./data.js";
import { make } from "./dom.js";

export const flagged = (text, findings) => (findings.length ? `⚠ ${text}` : text);

export function findingCard(number, ...more) {
  const { severity, rule, message, fix, where, details } = scene.findings[number];
  return make(
    "div",
    { className: `finding ${severity}` },
    make("b", {}, `${severity}: ${rule}`),
    make("p", {}, `${message} ${fix}`),
    make("small", {}, [where, ...details].join(", ")),
    ...more,
  );
}

export function showFindings(element, numbers) {
  element.replaceChildren(...numbers.map((number) => findingCard(number)));
}
