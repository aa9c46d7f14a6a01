// Calling the server. Gradio resolves a failed call to nothing, so every answer says how it went.

export class CallError extends Error {
  /**
   * `retry`: the same request may succeed later. `kind` is "no answer", "fault" if the server's
   * own code failed, or else the class of the error with which it refused.
   */
  constructor(message, retry, kind = "") {
    super(message);
    this.retry = retry;
    this.kind = kind;
  }
}

/** Once the page knows of a sign-in, the server says so if that ends, and edits wait. */
export const session = { signedIn: false, person: "" };

export function connect(server) {
  return async function call(name, values = {}, { patience } = {}) {
    const waits = [
      server
        .call({ name, with: values, signed_in: session.signedIn, person: session.person })
        .catch(() => null),
    ];
    if (patience) waits.push(new Promise((resolve) => setTimeout(resolve, patience)));
    const answer = await Promise.race(waits);
    if (answer?.ok) return answer.result;
    if (answer?.error) throw new CallError(answer.error, Boolean(answer.retry), answer.kind);
    throw new CallError("The server is not answering.", true, "no answer");
  };
}

export const PROJECT_CHANGED = "bioner:project-changed";

/** The browser's storage, which may be full or forbidden. The page works without it. */
export const stored = {
  attempt(action) {
    try {
      return action(localStorage);
    } catch {
      return null;
    }
  },
  get: (key) => stored.attempt((storage) => JSON.parse(storage.getItem(`bioner:${key}`))),
  set: (key, value) =>
    stored.attempt((storage) => storage.setItem(`bioner:${key}`, JSON.stringify(value))),
  remove: (key) => stored.attempt((storage) => storage.removeItem(`bioner:${key}`)),
  keys: (prefix) =>
    (stored.attempt(Object.keys) ?? [])
      .filter((key) => key.startsWith(`bioner:${prefix}`))
      .map((key) => key.slice("bioner:".length)),
};

/** Has the Curate tab open a project afresh, after another tab changed it. */
export function projectChanged(id) {
  stored.set("project", id);
  dispatchEvent(new Event(PROJECT_CHANGED));
}
