// Numbers, times and commands, in words.

/** @type {[number, string][]} */
const UNITS = [
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
];
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const CLOCK = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
});

/** @param {string} at */
export const moment = (at) => MOMENT.format(new Date(at));

/** @param {string} at */
export const clock = (at) => CLOCK.format(new Date(at));

/** @param {number} seconds */
export function duration(seconds) {
  const [size, unit] = UNITS.find(([least]) => seconds >= least) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} path */
export const fileName = (path) => path.split(/[/\\]/).at(-1) || path;

/**
 * Words as a shell would take them, so that two words never look like one.
 * @param {string[]} words
 */
export const quoted = (words) =>
  words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

/** @param {unknown} error */
export const cause = (error) => (error instanceof Error ? error.message : String(error));
