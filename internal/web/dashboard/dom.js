// Every element is made here, and a string only ever becomes a text node.

// visible spells out the characters that could hide or reorder text. Joiners stay,
// since emoji and several scripts need them.
const visible = (text) =>
  text.replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

// nodes flattens children and drops the absent ones, so that `x && h(…)` works.
const nodes = (children) =>
  children.flat(Infinity).filter(Boolean).map((c) => (c instanceof Node ? c : visible(String(c).replaceAll("\r\n", "\n"))));

// h("button.danger", {onclick}, "Forget") makes an element. The attributes are optional.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), guarded(value));
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

// guarded shows an action's failure instead of losing it.
export const guarded = (action) => async (...args) => {
  try {
    await action(...args);
  } catch (error) {
    toast(error.message, true);
  }
};

let toastTimer;

// toast shows a message briefly or, if it matters, until it is clicked.
export function toast(message, stays = false) {
  const element = fill(document.getElementById("toast"), message);
  element.classList.toggle("problem", stays);
  element.onclick = () => element.hidePopover();
  element.hidePopover(); // showing it anew puts it above any dialog
  element.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(element.onclick, stays ? 60000 : 4000);
}

export function modal(selector, label) {
  const dialog = h(selector, { "aria-label": label, onclose: () => dialog.remove(), onmousedown: (e) => e.target === dialog && dialog.close() });
  document.body.append(dialog);
  return dialog;
}

// ask resolves to whether the person chose the action.
export function ask(question, details, action) {
  const dialog = modal("dialog.ask", question);
  fill(dialog, h("div",
    h("h2", question), details,
    h("div.actions",
      h("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel"),
      h("button.danger.confirm", { onclick: () => dialog.close("yes") }, action))));
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
}

// latest wraps a loader so that a slow answer never replaces a newer one.
export function latest(load, show) {
  let turn = 0;
  return guarded(async (...args) => {
    const mine = ++turn;
    const result = await load(...args);
    if (mine === turn) show(result);
  });
}

export function debounced(action, delay = 80) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  };
}

export const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const count = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;
export const words = (name) => name.replaceAll("_", " ");
export const prose = (text) => h("p.prose", { dir: "auto" }, text);
export const empty = (...text) => h("p.empty", text);
export const meta = (...parts) => h("p.meta", parts.filter(Boolean).map((part) => (part instanceof Node ? part : h("bdi", part))));
export const rows = (items, show, none) => (items.length ? h("ul.rows", items.map((item) => h("li", show(item)))) : empty(none));
export const button = (label, onclick, style = "") => h(`button${style}`, { type: "button", onclick }, label);
