import { button, byId } from "./dom.js";

const sections = () => [...document.querySelectorAll("[data-tab]")];

export function openTab(id) {
  for (const section of sections()) {
    section.hidden = section.id !== id;
    Object.assign(byId(`tab-${section.id}`), { ariaSelected: !section.hidden, tabIndex: section.hidden ? -1 : 0 });
  }
  byId("panels").scrollTop = 0;
}

export function startTabs() {
  for (const section of sections()) {
    const tab = button(section.dataset.tab, () => openTab(section.id));
    byId("tabs").append(Object.assign(tab, { id: `tab-${section.id}`, role: "tab" }));
    section.role = "tabpanel";
  }
  byId("tabs").onkeydown = ({ key, target }) => {
    const shown = [...byId("tabs").children].filter((tab) => !tab.hidden);
    const next = shown[shown.indexOf(target) + { ArrowLeft: -1, ArrowRight: 1 }[key]];
    next?.focus();
    next?.click();
  };
  openTab("people");
}
