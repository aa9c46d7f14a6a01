// The line above the tabs: who you are here, and how long your work lasts.

import { connect, session } from "./api.js";
import { tokensDialog } from "./api_tokens.js";
import { counted, el, fill } from "./dom.js";

const POLL_MS = 20_000;
const NO_BUCKET = "No storage bucket is mounted, so a restart erases every project.";

export async function mount(root, { server }) {
  const call = connect(server);
  // Apart from the line, which is drawn again while the dialog is open.
  const line = root.appendChild(el(".account-line"));
  const tokens = el("button.link", { onclick: () => tokensDialog(root, call) }, "API tokens");
  const draw = async () => {
    try {
      const account = await call("describe");
      const isVisitor = "idle_seconds" in account;
      session.signedIn = !isVisitor && Boolean(account.name);
      fill(line, isVisitor ? forVisitor(account) : forUser(account, tokens));
    } catch (error) {
      fill(line, el("span.warning", error.message), session.signedIn && signIn("sign-in", true));
    }
    if (session.signedIn || root.querySelector(".snapshot, .warning")) setTimeout(draw, POLL_MS);
  };
  await draw();
}

function signIn(href, apart) {
  return el("a", { href, ...(apart && { target: "_blank" }) }, "Sign in");
}

function signOut() {
  return el("form", { method: "post", action: "sign-out" }, el("button.link", "Sign out"));
}

function forVisitor({ name, logins, idle_seconds: seconds }) {
  const idle =
    seconds < 3600
      ? counted(Math.ceil(seconds / 60), "minute")
      : counted(Math.floor(seconds / 3600), "hour");
  // Within the Hub's frame, a browser may drop the cookie that OAuth needs.
  const link = logins === "hub" ? signIn("login/huggingface", self !== top) : signIn("sign-in");
  return [
    el(
      "span",
      el("strong", "Public demo. "),
      `Your workspace is private and temporary: it goes after ${idle} unused, or at a restart.`,
    ),
    name && el("span.warning", `${name} is not on this Space's list of users.`),
    name ? signOut() : logins && link,
  ];
}

function forUser({ name, snapshot, disk_is_wiped: isWiped }, tokens) {
  const options = { dateStyle: "medium", timeStyle: "short" };
  const time = snapshot?.at ? new Date(1000 * snapshot.at).toLocaleString([], options) : "none yet";
  return [
    isWiped && el("span.warning", NO_BUCKET),
    snapshot && el("span.snapshot", `Last snapshot: ${time}`),
    snapshot?.problem && el("span.warning", `The latest snapshot failed: ${snapshot.problem}`),
    name && [el("span", "Signed in as ", el("strong", name)), tokens, signOut()],
  ];
}
