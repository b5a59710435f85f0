// Elements and the texts of numbers. Text from the user's files goes in as text nodes, and never
// as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style">>} properties
 * @param {(Child | Child[])[]} children
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/** @param {string} className @param {(Child | Child[])[]} children */
export const span = (className, ...children) => element("span", { className }, ...children);
/** @param {string} className @param {(Child | Child[])[]} children */
export const box = (className, ...children) => element("div", { className }, ...children);
/** @param {(Child | Child[])[]} children */
export const paragraph = (...children) => element("p", {}, ...children);
/** @param {(Child | Child[])[]} children */
export const faint = (...children) => span("faint", ...children);
/** @param {string} title @param {(Child | Child[])[]} children */
export const section = (title, ...children) => element("section", {}, element("h2", {}, title), ...children);

/** Names from the source stand in backquotes. @param {string} text */
export const prose = (text) => text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));

/** As in the terminal, it is blank for what rounds to nothing. @param {number | null | undefined} part */
export const weightText = (part) => (part && part >= 0.00005 ? `${(100 * part).toFixed(part < 0.00995 ? 2 : 1)}%` : "");
/** @param {number} number */
export const countText = (number) => Math.round(number).toLocaleString("en");
/** @param {number} count @param {string} thing */
export const counted = (count, thing) => `${countText(count)} ${thing}${count === 1 ? "" : "s"}`;
/** @param {string} path */
export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** Shades `node` by its part of the costliest of its kind. @template {HTMLElement} T @param {T} node @param {number} part */
export function heated(node, part) {
  if (part >= 0.01) node.style.setProperty("--heat", `${6 + 30 * Math.min(part, 1)}%`);
  return node;
}

/** Gives what `make` returns, which it calls only once. @template T @param {() => T} make */
export function once(make) {
  /** @type {T | undefined} */
  let value;
  return () => (value ??= make());
}

/** @template Item, Key @param {Iterable<Item>} items @param {(item: Item) => Key} keyOf */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
