// The provenance cards that are about a request's files. Digests decide that, and never names.

/** @import { Api } from "../api.js" */
/** @import { Artifact, Checked } from "../types.js" */
import { h } from "../dom.js";
import { counted, fileName } from "../format.js";
import { say } from "../language.js";
import { card } from "../parts/card.js";
import { caution, loadInto, sessionLink } from "../parts/common.js";

const PAGE = 1000;
const MOST_EVENTS = 5000;

/**
 * A session's provenance checks, newest first, and whether its start was read too.
 * @param {Api} api
 * @param {string} session
 */
async function findChecks(api, session) {
  let page = await api.events(session, `last=${MOST_EVENTS}&limit=${PAGE}`);
  const events = [...page];
  while (page.length === PAGE) {
    page = await api.events(session, `after=${page.at(-1)?.seq}&limit=${PAGE}`);
    events.push(...page);
  }
  const checks = events.filter(({ type, gate }) => type === "GateCheckedEvent" && gate === "provenance");
  return { checks: /** @type {Checked[]} */ (checks).reverse(), isWhole: (events[0]?.seq ?? 1) === 1 };
}

/**
 * For each file, the latest check that read it. A check of the very claims to approve comes before any other.
 * @param {Checked[]} checks Newest first.
 * @param {Set<string>} digests
 */
function tied(checks, digests) {
  const unseen = new Set(digests);
  const ofClaims = checks.filter(({ artifacts }) =>
    artifacts.some((file) => file.input === "claims" && digests.has(file.digest)),
  );
  return [...ofClaims, ...checks].filter(
    ({ artifacts }) => artifacts.filter(({ digest }) => unseen.delete(digest)).length > 0,
  );
}

/**
 * Says which of a check's files are those to approve, and which are not.
 * @param {Checked} check
 * @param {Set<string>} digests
 */
function tie({ artifacts }, digests) {
  /** @param {boolean} isAsked */
  const named = (isAsked) =>
    artifacts
      .filter(({ digest }) => digests.has(digest) === isAsked)
      .map(({ input, name }) => say(`the ${input} “${fileName(name)}”`, `« ${fileName(name)} » (${input})`))
      .join(say(" and ", " et "));
  return [
    h(
      "p",
      { class: "quiet" },
      say(
        `Tied to this request by the digest of ${named(true)}.`,
        `Lié à cette demande par l'empreinte de ${named(true)}.`,
      ),
    ),
    named(false) &&
      caution(
        say(
          `It also read ${named(false)}, which you are not approving. Compare it with the files below.`,
          `Il a aussi lu ${named(false)}, que vous n'approuvez pas. Comparez avec les fichiers ci-dessous.`,
        ),
      ),
  ];
}

/**
 * @param {Api} api
 * @param {string} session
 * @param {Artifact[]} artifacts
 */
export function provenance(api, session, artifacts) {
  const digests = new Set(artifacts.map(({ sha256 }) => sha256));
  const place = h("div", { class: "stack tight" });
  const ready = loadInto(place, async () => {
    const { checks, isWhole } = await findChecks(api, session);
    const shown = tied(checks, digests);
    const cards = await Promise.all(
      shown.map(async (check) => [...tie(check, digests), ...(await card(api, session, check.seq))]),
    );
    const others = checks.length - shown.length;
    const rest = shown.length
      ? h(
          "p",
          { class: "quiet" },
          say(
            `Not shown: ${counted(others, "check")}, earlier or of other files, in `,
            `Non affiché : ${counted(others, "contrôle")}, d'avant ou d'autres fichiers, dans `,
          ),
          sessionLink(session),
          ".",
        )
      : caution(
          say(
            "This session's provenance checks are of other files, so no card is shown.",
            "Les contrôles de provenance de cette session portent sur d'autres fichiers : aucune fiche n'est affichée.",
          ),
        );
    return [
      ...cards.flat(),
      checks.length === 0 &&
        h(
          "p",
          { class: "quiet" },
          say("No provenance check was found in this session.", "Aucun contrôle de provenance dans cette session."),
        ),
      others > 0 && rest,
      !isWhole &&
        caution(
          say(
            `Only the session's last ${counted(MOST_EVENTS, "event")} were searched.`,
            `La recherche s'est limitée aux ${counted(MOST_EVENTS, "dernier événement", "derniers événements")} de la session.`,
          ),
        ),
    ];
  });
  return {
    element: h("section", { class: "stack tight", "aria-label": "Provenance" }, h("h3", {}, "Provenance"), place),
    ready,
  };
}
