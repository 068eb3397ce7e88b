// The files that a request asks to approve, fetched by their digests.

/** @import { Api } from "../api.js" */
/** @import { Artifact } from "../types.js" */
import { Refusal } from "../api.js";
import { block, button, h } from "../dom.js";
import { counted, fileName } from "../format.js";
import { say } from "../language.js";
import { caution, folded, loadInto } from "../parts/common.js";

/** The other files are fetched when they are unfolded. */
const MOST_UNFOLDED = 5;
const MOST_CHARACTERS = 200_000;

/**
 * A file's text, in the encodings that people save in; nothing if it is not text.
 * @param {Uint8Array} bytes
 */
function decode(bytes) {
  const utf16 = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  let text;
  try {
    text = new TextDecoder(utf16 ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder("windows-1252").decode(bytes);
  }
  return text.includes("\0") || text.startsWith("%PDF-") ? undefined : text.replaceAll("\r\n", "\n");
}

/**
 * @param {ArrayBuffer} bytes
 * @param {string} name
 */
function download(bytes, name) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {Api} api
 * @param {Artifact} artifact
 */
async function content(api, { name, sha256 }) {
  const identity = h("small", {}, `${name} · sha256 ${sha256}`);
  let bytes;
  try {
    bytes = await (await api.send(`artifacts/${sha256}`)).arrayBuffer();
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
    return [
      caution(
        say(
          "The log does not hold this file, which may be too large. Read it where it is.",
          "Le journal ne contient pas ce fichier, peut-être trop gros. Lisez-le là où il se trouve.",
        ),
      ),
      identity,
    ];
  }
  const text = decode(new Uint8Array(bytes));
  const left = (text?.length ?? 0) - MOST_CHARACTERS;
  return [
    text === undefined
      ? h("p", { class: "quiet" }, say("This file is not text.", "Ce fichier n'est pas du texte."))
      : block(text.slice(0, MOST_CHARACTERS)),
    left > 0 &&
      caution(
        say(
          `${counted(left, "more character")} not shown. Download the file to read it all.`,
          `Il reste ${counted(left, "caractère")}. Téléchargez le fichier pour tout lire.`,
        ),
      ),
    h(
      "p",
      { class: "line" },
      identity,
      button(say("Download", "Télécharger"), () => download(bytes, fileName(name))),
    ),
  ];
}

/**
 * @param {Api} api
 * @param {Artifact[]} artifacts
 * @param {Set<string>} worded The digests of those that are already shown in words.
 */
export function artifactTexts(api, artifacts, worded) {
  const element = h(
    "section",
    { class: "stack tight", "aria-label": say("Files", "Fichiers") },
    h("h3", {}, say("Files", "Fichiers")),
  );
  const loads = artifacts.map(async (artifact, rank) => {
    const summary = [`${fileName(artifact.name)} `, h("small", {}, counted(artifact.bytes, say("byte", "octet")))];
    const load = () => content(api, artifact);
    if (rank >= MOST_UNFOLDED || worded.has(artifact.sha256)) return element.append(folded(summary, load));
    const place = h("div", { class: "stack tight" });
    element.append(h("details", { open: true }, h("summary", {}, summary), place));
    return loadInto(place, load);
  });
  return { element, ready: Promise.all(loads) };
}
