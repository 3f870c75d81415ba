// Builds elements. Text only ever enters the page as text nodes, so no name can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const button = (className, onclick, ...children) =>
  element("button", { type: "button", className, onclick }, ...children);

export function swatch(colour) {
  const node = element("span", { className: "swatch" });
  node.style.background = colour;
  return node;
}

/** Show a message under the controls; an empty one clears it. */
export function announce(message, isError = false) {
  byId("notice").textContent = message;
  byId("notice").classList.toggle("error", isError);
}

/** Show `text` beside the pointer of `event`; without text, hide it. */
export function tooltip(text, event) {
  const tip = byId("tooltip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8);
  tip.style.translate = `${Math.max(0, left)}px ${event.clientY - tip.offsetHeight - 8}px`;
}
