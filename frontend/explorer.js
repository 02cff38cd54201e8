// Drives /explorer, which the server renders.

/** @typedef {{ query: string, variables: unknown }} Operation */
/** @typedef {{ errors?: unknown[] }} Answer */

/** A subscription's older messages are dropped. */
const MESSAGES_KEPT = 100;
/** A key, a string, or any other value of JSON. */
const TOKENS = /("(?:[^"\\]|\\.)*")(:?)|[\w.+-]+/g;

const query = find("query", HTMLTextAreaElement);
const variables = find("variables", HTMLTextAreaElement);
const button = find("run", HTMLButtonElement);
const search = find("search", HTMLInputElement);
const result = find("result", HTMLElement);

/** @type {AbortController | undefined} */
let running;

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
for (const editor of [query, variables]) {
  editor.value = sessionStorage.getItem(`explorer.${editor.id}`) ?? editor.value;
  // A draft may hold a secret, so it lasts only as long as the tab.
  addEventListener("pagehide", () => {
    sessionStorage.setItem(`explorer.${editor.id}`, editor.value);
  });
}
button.addEventListener("click", () => {
  if (running) running.abort();
  else void run();
});
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) button.click();
});
search.addEventListener("input", filter);
addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement && target.hash) {
    search.value = "";
    filter();
  } else if (target instanceof HTMLButtonElement && target.dataset.query) {
    query.value = target.dataset.query;
    variables.value = target.dataset.variables ?? "";
    (variables.value ? variables : query).focus();
  }
});

async function run() {
  const operation = read();
  if (!operation) return;
  const { signal } = (running = new AbortController());
  button.textContent = "Stop";
  result.replaceChildren();
  try {
    await (/^(\s|#.*\n)*subscription\b/.test(operation.query) ? subscribe : post)(operation, signal);
  } catch {
    if (signal.aborted) report("waiting", "Stopped");
    else report("failed", "The server did not answer");
  }
  running = undefined;
  button.textContent = "Run";
}

/** @returns {Operation | undefined} */
function read() {
  variables.ariaInvalid = null;
  try {
    return { query: query.value, variables: JSON.parse(variables.value.trim() || "{}") };
  } catch (error) {
    variables.ariaInvalid = "true";
    variables.focus();
    report("failed", "The variables are not JSON");
    result.textContent = String(error);
    return undefined;
  }
}

/**
 * @param {Operation} operation
 * @param {AbortSignal} signal
 */
async function post(operation, signal) {
  report("working", "Running");
  const began = performance.now();
  const headers = { "content-type": "application/json" };
  const response = await fetch("/graphql", { method: "POST", headers, body: JSON.stringify(operation), signal });
  const answer = /** @type {Answer} */ (parse(await response.text()));
  const took = `${(performance.now() - began).toFixed()} ms`;
  if (answer.errors) report("failed", `Failed in ${took}`);
  else report("proven", `Done in ${took}`);
  show(answer);
}

/**
 * Speaks `graphql-transport-ws`.
 * @param {Operation} payload
 * @param {AbortSignal} signal
 */
async function subscribe(payload, signal) {
  report("working", "Connecting");
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/graphql`, "graphql-transport-ws");
  /** @param {object} message */
  const send = (message) => {
    socket.send(JSON.stringify(message));
  };
  await new Promise((resolve, reject) => {
    signal.onabort = socket.onclose = reject;
    socket.onopen = () => {
      send({ type: "connection_init" });
    };
    socket.onmessage = ({ data }) => {
      const message = /** @type {{ type: string, payload: unknown }} */ (parse(String(data)));
      if (message.type === "connection_ack") {
        send({ type: "subscribe", id: "1", payload });
        report("working", "Listening");
      } else if (message.type === "next") show(message.payload);
      else if (message.type === "complete") resolve(undefined);
    };
  }).finally(() => {
    socket.close();
  });
  report("waiting", "Ended");
}

/**
 * Puts an answer above the earlier ones. All of it goes in as text.
 * @param {unknown} answer
 */
function show(answer) {
  const text = JSON.stringify(answer, null, 2);
  const block = document.createElement("div");
  let end = 0;
  for (const { 0: token, 1: string, 2: colon, index } of text.matchAll(TOKENS)) {
    if (colon) continue;
    const className = string ? "hl-tag" : "hl-constant";
    block.append(
      text.slice(end, index),
      Object.assign(document.createElement("span"), { className, textContent: token }),
    );
    end = index + token.length;
  }
  block.append(text.slice(end));
  result.prepend(block);
  result.children[MESSAGES_KEPT]?.remove();
}

/**
 * @param {"waiting" | "working" | "proven" | "failed"} className
 * @param {string} textContent
 */
function report(className, textContent) {
  Object.assign(find("outcome", HTMLElement), { className, textContent });
}

/** Leaves the members of any type that have every word, in their own text or in their type's name. */
function filter() {
  const words = search.value.toLowerCase().match(/\S+/g) ?? [];
  let found = false;
  for (const type of document.querySelectorAll("article")) {
    let matches = false;
    for (const member of type.querySelectorAll("li")) {
      const text = `${type.id} ${member.textContent}`.toLowerCase();
      member.hidden = !words.every((word) => text.includes(word));
      matches ||= !member.hidden;
    }
    if (words.length) type.dataset.match = String(matches);
    else delete type.dataset.match;
    found ||= matches;
  }
  find("no-match", HTMLElement).hidden = found;
}

/**
 * @param {string} json
 * @returns {unknown}
 */
function parse(json) {
  return JSON.parse(json);
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
function find(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${id}.`);
}
