// Builds elements. A string is always text, and always made visible: no view can forget it.

/** @import { Child } from "./types.js" */
import { marked, visible } from "./text.js";

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * Replaces an element's content.
 * @template {Element} E
 * @param {E} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(typeof child === "string" ? marked(child) : child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const h = (tag, attributes = {}, ...children) => fill(set(document.createElement(tag), attributes), ...children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const plain = children.flat().map((child) => (typeof child === "string" ? new Text(visible(child)) : child));
  return fill(set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), plain);
}

/**
 * A text of several lines.
 * @param {string} text
 * @param {Attributes} attributes
 */
export const block = (text, attributes = {}) => h("pre", attributes, marked(text, { lines: true }));

/**
 * @param {Child | Child[]} label
 * @param {() => unknown} act
 * @param {Attributes} attributes
 */
export function button(label, act, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", () => element.getAttribute("aria-disabled") === "true" || act());
  return element;
}

/**
 * @param {() => unknown} act
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function form(act, attributes, ...children) {
  const element = h("form", attributes, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
  return element;
}

/**
 * Unlike `disabled`, this leaves the focus where it is.
 * @param {Element} control
 * @param {boolean} isUsable
 */
export const enable = (control, isUsable) => control.setAttribute("aria-disabled", String(!isUsable));

/**
 * Tells a screen reader.
 * @param {string} news
 */
export function announce(news) {
  document.getElementById("announcer")?.replaceChildren(h("p", {}, news));
}
