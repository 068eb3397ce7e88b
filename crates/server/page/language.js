// The page's language: the one that the person chose, or else the browser's. It changes only with a reload.

const CHOICE = "gate.lang";
const preferred = [localStorage.getItem(CHOICE) ?? "", ...navigator.languages];
const spoken = preferred.find((tag) => /^(en|fr)\b/i.test(tag)) ?? "en";

export const lang = /^fr/i.test(spoken) ? "fr" : "en";

/**
 * A text, or anything else that differs between the two languages.
 * @template T
 * @param {T} english
 * @param {T} french
 */
export const say = (english, french) => (lang === "fr" ? french : english);

/** For `Intl`. British English puts the day first, as French does. */
export const locale = say("en-GB", "fr-FR");

export function switchLanguage() {
  localStorage.setItem(CHOICE, say("fr", "en"));
  location.reload();
}
