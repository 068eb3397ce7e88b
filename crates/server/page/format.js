// Numbers, times and commands, in words.

import { locale, say } from "./language.js";

/** @type {[number, string][]} */
const UNITS = [
  [86400, say("d", "j")],
  [3600, "h"],
  [60, "min"],
];
const MOMENT = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
const CLOCK = new Intl.DateTimeFormat(locale, {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
});

const NUMBER = new Intl.NumberFormat(locale);
const PLURAL = new Intl.PluralRules(locale);

/** @param {string} at */
export const moment = (at) => MOMENT.format(new Date(at));

/** @param {string} at */
export const clock = (at) => CLOCK.format(new Date(at));

/** @param {number} seconds */
export function duration(seconds) {
  const [size, unit] = UNITS.find(([least]) => seconds >= least) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit}`;
}

/** @param {number} value */
export const number = (value) => NUMBER.format(value);

/**
 * A decimal that the server wrote, with all its digits: it never becomes a float.
 * @param {string} written Such as `1234.50`.
 */
export function decimal(written) {
  const digits = written.split(".")[1]?.length ?? 0;
  const format = new Intl.NumberFormat(locale, { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return format.format(/** @type {`${number}`} */ (written));
}

/**
 * @param {number} count
 * @param {string} one Such as `say("file", "fichier")`.
 * @param {string} several
 */
export const counted = (count, one, several = `${one}s`) =>
  `${number(count)} ${PLURAL.select(count) === "one" ? one : several}`;

/**
 * @param {string} label
 * @param {string} value
 */
export const labelled = (label, value) => say(`${label}: ${value}`, `${label} : ${value}`);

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
