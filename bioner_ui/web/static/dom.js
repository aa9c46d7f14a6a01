// Building elements. A string always becomes a text node, so users' text is never read as HTML.

/** `el("button.primary", {onclick}, "Save")`. Properties are optional; false children are passed. */
export function el(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  if (classes.length) node.className = classes.join(" ");
  const properties = content[0]?.constructor === Object ? content.shift() : {};
  fill(node, ...content);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name.includes("-") || name === "role" || name === "list")
      node.setAttribute(name, value);
    else node[name] = value;
  }
  return node;
}

export function fill(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

// `toLocaleString` would make one at each call.
const NUMBERS = new Intl.NumberFormat("en");

export function counted(count, noun) {
  return `${NUMBERS.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function download(address) {
  el("a", { href: new URL(address, document.baseURI), download: "" }).click();
}

/** A box of messages. A long list scrolls. */
export function messages(kind, lines, heading = "") {
  return (
    lines.length > 0 &&
    el(
      `.messages.${kind}`,
      { role: kind === "error" ? "alert" : "status", ...(lines.length > 1 && { tabIndex: 0 }) },
      heading && el("strong", heading),
      el(
        "ul",
        lines.map((line) => el("li", withCode(line))),
      ),
    )
  );
}

/** A message marks a command with backticks. What it quotes from the user stays as it is. */
export function withCode(message) {
  if (typeof message !== "string") return message;
  return message
    .split(/(“[^“”]*”|`[^`\n]+`)/)
    .map((part, index) => (index % 2 && part[0] === "`" ? el("code", part.slice(1, -1)) : part));
}

export function table(headings, rows) {
  const row = (tag, cells) =>
    el(
      "tr",
      cells.map((cell) => el(tag, cell)),
    );
  return el(
    ".scrolling",
    { tabIndex: 0 },
    el(
      "table",
      el("thead", row("th", headings)),
      el(
        "tbody",
        rows.map((cells) => row("td", cells)),
      ),
    ),
  );
}
