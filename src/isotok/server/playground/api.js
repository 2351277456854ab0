// Calls to the server. What goes wrong with the connection is put in the state, for the whole page.

import { state, update } from "./state.js";

const PATIENCE_MS = 4000;
const SILENT = "The server is not answering.";
const WRONG_KEY = "That key is wrong.";

let calls = new AbortController();

/** The server's answer to a request that it cannot serve. */
export class Refusal extends Error {
  constructor({ message, param, code }) {
    super(message);
    Object.assign(this, { param, code });
  }
}

/** Gives null where there was no answer, and throws a `Refusal`. */
export async function call(path, body) {
  const { signal } = calls;
  const headers = state.apiKey === null ? {} : { authorization: `Bearer ${state.apiKey}` };
  const post = body && { method: "POST", body: JSON.stringify(body) };
  if (post) headers["content-type"] = "application/json";
  const timer = setTimeout(() => update({ problem: SILENT }), PATIENCE_MS);
  let response, reply;
  try {
    response = await fetch(path, { headers, signal, ...post });
    reply = await response.json();
  } catch {
    const status = response?.ok === false ? ` Its status is ${response.status}.` : "";
    if (!signal.aborted) update({ problem: SILENT + status });
    return null;
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401) {
    update({ needsKey: true, apiKey: null, problem: headers.authorization ? WRONG_KEY : "" });
    return null;
  }
  if (state.needsKey || state.problem) {
    update({ needsKey: false, problem: "" });
    if (body) checkModels();
  }
  if (!response.ok) throw new Refusal(reply.error ?? { message: response.statusText });
  return reply;
}

async function loadModels(isNew) {
  try {
    const served = (await call("v1/models"))?.data.map(({ id }) => id);
    if (served && isNew(served)) update({ served });
  } catch (refusal) {
    update({ problem: refusal.message });
  }
}

/** Gives up the calls that are waiting, and starts afresh. */
export function connect() {
  calls.abort();
  calls = new AbortController();
  loadModels(() => true);
}

/** For moments at which the server may have been started again. */
export function checkModels() {
  if (state.needsKey) return;
  const wasCutOff = state.problem !== "";
  loadModels((served) => wasCutOff || JSON.stringify(served) !== JSON.stringify(state.served));
}

export function useKey(typed) {
  const apiKey = typed.trim();
  // A header cannot hold other characters, and so no server has such a key.
  if (!/^[ -~]+$/.test(apiKey)) return update({ problem: `${WRONG_KEY} A key is plain ASCII.` });
  update({ apiKey, problem: "" });
  connect();
}
