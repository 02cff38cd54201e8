// Every page of the dashboard.

import { ENTRANCE } from "./entrance.ts";
import { MESSAGES } from "./messages.ts";
import { SETTINGS } from "./settings.ts";
import { WORK } from "./work.ts";

export const PAGES = [...ENTRANCE, ...WORK, ...MESSAGES, ...SETTINGS];
