// Elements are made from text, never from markup, so that names stay names.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export const button = (text, onclick, title = "") => make("button", { type: "button", onclick, title }, text);

export function checkbox(text, checked, change, ...more) {
  const input = make("input", { type: "checkbox", checked, onchange: () => change(input.checked) });
  return make("label", {}, input, ` ${text}`, ...more);
}

/** Fill a list with the entries that hold every word sought. An entry is { value, text, group, words, absent }. */
export function fillList(select, entries, sought = "") {
  const words = sought.toLowerCase().split(/\s+/);
  const groups = new Map();
  const chosen = select.value;
  for (const { value, text, group, absent, words: more = "" } of entries) {
    if (!words.every((word) => `${text} ${more}`.toLowerCase().includes(word))) continue;
    if (!groups.has(group)) groups.set(group, make("optgroup", { label: group }));
    groups.get(group).append(make("option", { value, className: absent ? "absent" : "" }, text));
  }
  select.replaceChildren(...groups.values());
  select.value = chosen;
}

/** A list that a search box narrows. The box is there only when the list is too long to see at once. */
export function searchable(select, search, entries) {
  fillList(select, entries);
  search.hidden = entries.length <= select.size;
  search.oninput = () => fillList(select, entries, search.value);
}
