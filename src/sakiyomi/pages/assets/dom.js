// Building elements. Strings always become text nodes, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...nodes(children));
  return node;
}

const nodes = (children) => children.flat(Infinity).filter((child) => child !== false && child != null);
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (parent, ...children) => parent.replaceChildren(...nodes(children));
const classes = (...names) => names.filter(Boolean).join(" ");

const button = (label, onclick, attributes) => html("button", { type: "button", onclick, ...attributes }, label);
const field = (label, input) => html("label", { class: "field" }, html("span", null, label), input);
const select = (name, choices, chosen, onchange) =>
  html("select", { name, onchange }, choices.map(([value, label]) => html("option", { value, selected: value === chosen }, label)));

const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const points = (amount) => amount.toLocaleString("en");
const signed = (amount) => (amount > 0 ? "+" : "") + points(amount).replace("-", "−");

// A sandboxed frame has no storage, and a saved report may be denied it.
function remembered(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(`sakiyomi.${key}`, value);
    return localStorage.getItem(`sakiyomi.${key}`);
  } catch {
    return null;
  }
}

async function ask(path, body) {
  const options = body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => Promise.reject(new Error(say("noServer"))));
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const reason = typeof answer.detail === "string" ? answer.detail : response.statusText;
  throw Object.assign(new Error(reason), { status: response.status });
}

const notice = (text) => text && html("p", { class: "error", role: "alert" }, text);
