// The page starts here. `../messages.d.ts` describes all that it exchanges with the gateway.

import { enter } from "./entrance.js";

enter();
