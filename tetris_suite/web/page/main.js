// The page starts here. `../messages.d.ts` describes all that it exchanges with the gateway.

import { byId } from "./dom.js";
import { enter } from "./entrance.js";
import { settingsButton } from "./settings_dialog.js";

byId("lobby-links").append(settingsButton());
// Back may bring a page back just as it was left.
addEventListener("pagehide", () => {
  for (const each of document.querySelectorAll("dialog")) each.close();
});
enter();
