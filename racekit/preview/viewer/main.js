import { startAudit } from "./audit.js";
import { startBones } from "./bones.js";
import { byId } from "./dom.js";
import { startNavigation } from "./navigation.js";
import { startPeople } from "./people.js";
import { startStage } from "./stage.js";
import { openTab, startTabs } from "./tabs.js";
import { startTimeline } from "./timeline.js";

startTabs();
startAudit();
try {
  startStage();
  startPeople();
  startTimeline();
  startBones();
  startNavigation();
} catch (error) {
  openTab("audit");
  for (const id of ["toolbar", "timeline", "tabs", "contact"]) byId(id).style.display = "none";
  const textContent = `${error.message} Open the .glb file beside this page in a 3D viewer instead.`;
  Object.assign(byId("failure"), { hidden: false, textContent });
}
