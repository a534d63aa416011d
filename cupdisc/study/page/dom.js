// Making elements. Text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.filter((child) => child || child === 0);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...present(children));
  return made;
}

export function svg(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(made, attributes);
  made.append(...present(children));
  return made;
}

export function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
}

export function fill(target, ...children) {
  target.replaceChildren(...present(children));
}

export const row = (...children) => element("div", { className: "row" }, ...children);
