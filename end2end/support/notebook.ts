import path from "node:path";

const SCRIPT = path.join(import.meta.dirname, "../counterparts/tool-server.js");

/** The command of a tool server. It keeps its files in Muster's home folder. */
export const NOTEBOOK = `'${process.execPath}' '${SCRIPT}' stdio`;
