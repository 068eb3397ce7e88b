// One request, whole, and below it the means to answer.

/** @import { Api } from "../api.js" */
/** @import { Artifact, Child, Request } from "../types.js" */
import { block, h } from "../dom.js";
import { counted, fileName } from "../format.js";
import { say } from "../language.js";
import { badge, caution, facts, sessionLink, time } from "../parts/common.js";
import { answerForm } from "./answer.js";
import { diffView } from "./diff.js";
import { fileEvidence } from "./evidence.js";

const LONGEST_GIST = 120;
/** Past this, the length is stated, so that blank lines cannot pass for the end. */
const FEW_LINES = 12;
/** @type {Record<string, string>} */
const TIERS = {
  T0: say("bookkeeping", "intendance"),
  T1: say("reads", "lit"),
  T2: say("reaches outside", "accède à l'extérieur"),
  T3: say("writes or runs", "écrit ou exécute"),
  T4: say("cannot be undone", "irréversible"),
};

/**
 * The files of a request of the `approval` gate. Any other input, even under that tool's name, is shown as a call.
 * @param {Request} request
 * @returns {Artifact[] | undefined}
 */
function artifactsOf({ toolName, input }) {
  const { artifacts, ...others } = input;
  if (toolName !== "approval" || !Array.isArray(artifacts) || Object.keys(others).length > 0) return undefined;
  const areFiles = artifacts.every(
    (file) =>
      typeof file?.name === "string" &&
      typeof file.bytes === "number" &&
      typeof file.sha256 === "string" &&
      /^[0-9a-f]{64}$/.test(file.sha256) &&
      Object.keys(file).length === 3,
  );
  return areFiles ? artifacts : undefined;
}

/**
 * A few words, for the list.
 * @param {Request} request
 */
export function gist(request) {
  const words =
    artifactsOf(request)
      ?.map(({ name }) => fileName(name))
      .join(", ") ??
    request.description[0]?.[1] ??
    "";
  return `${words.slice(0, LONGEST_GIST).replace(/\n+/g, " ↵ ")}${words.length > LONGEST_GIST ? "…" : ""}`;
}

/** @param {[string, string]} argument */
function argument([label, text]) {
  const lines = text.split("\n").length;
  const caption = h("figcaption", {}, label, lines > FEW_LINES && ` · ${counted(lines, say("line", "ligne"))}`);
  return h("figure", {}, caption, block(text, { class: label === "command" ? "command" : undefined }));
}

/** @param {string} line */
function commandLine(line) {
  const pieces = line.split(/( +)/).map((piece, rank) => (rank % 2 ? piece : h("span", { class: "word" }, piece)));
  return h("code", {}, pieces);
}

/**
 * @param {[string, string]} fact
 * @returns {[string, Child]}
 */
const circumstance = ([label, text]) => [label, text.startsWith("gate grant ") ? commandLine(text) : text];

/**
 * @param {Api} api
 * @param {Request} request
 * @param {(outcome: string) => void} answered
 */
export function requestPanel(api, request, answered) {
  const { id, toolName, tier, sessionId, description } = request;
  const artifacts = artifactsOf(request);
  // The agent names its arguments. They are kept apart from gate's own lines, so that one cannot pose as a "Why".
  const own = request.argumentCount;
  const title = artifacts
    ? say(`Approve ${counted(artifacts.length, "file")}`, `Approuver ${counted(artifacts.length, "fichier")}`)
    : toolName;
  const element = h(
    "article",
    { class: "panel stack request", tabindex: -1, "aria-labelledby": "request-title" },
    h(
      "header",
      {},
      h(
        "div",
        { class: "row" },
        h("h2", { id: "request-title" }, title),
        badge(tier),
        !artifacts && h("small", {}, TIERS[tier]),
      ),
      h("small", {}, "Session ", sessionLink(sessionId), " · ", time(request.at), ` · ${id}`),
    ),
    !artifacts && description.slice(0, own).map(argument),
    request.diff && diffView(request.diff),
    request.cautions.map((words) => caution(words)),
    facts(description.slice(own).map(circumstance)),
  );
  const evidence = artifacts && fileEvidence(api, request, artifacts);
  if (evidence) element.append(evidence.element);
  // The buttons come last, once all that is above them has its size.
  const answer = answerForm(api, request, answered, () => evidence?.hasFailedCheck() ?? false);
  void Promise.resolve(evidence?.ready).then(() => answer.appendTo(element));
  return { id, element, close: answer.close };
}
