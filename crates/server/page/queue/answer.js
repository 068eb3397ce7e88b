// The buttons that answer one request. They are made for it, and are never reused for another.

/** @import { Api } from "../api.js" */
/** @import { Choice, Request } from "../types.js" */
import { Refusal, newKey } from "../api.js";
import { button, enable, fill, form, h } from "../dom.js";
import { cause, labelled } from "../format.js";
import { say } from "../language.js";
import { confirmation } from "./confirmation.js";
import { grantChoice } from "./grant-choice.js";

/** A click that comes sooner was aimed at what was there before. */
const ARMING_MS = 600;

/**
 * The reasons being typed, by request. They outlive the view.
 * @type {Map<string, string>}
 */
const drafts = new Map();

/**
 * @param {Api} api
 * @param {Request} request
 * @param {(outcome: string) => void} answered
 * @param {() => boolean} hasFailedCheck
 */
export function answerForm(api, request, answered, hasFailedCheck) {
  const state = { isArmed: false, isSending: false, isClosed: false, closing: "", problem: "" };
  /**
   * A choice that is sent again keeps its key, so a lost reply is not a second answer.
   * @type {Map<string, string>}
   */
  const keys = new Map();
  const isUsable = () => state.isArmed && !state.isSending && !state.isClosed;

  /** @param {Partial<typeof state>} change */
  const update = (change) => {
    Object.assign(state, change);
    element.querySelectorAll("button").forEach((control) => enable(control, isUsable()));
    fill(problem, state.problem);
    // The server may tell of this very answer before it replies to it.
    fill(closed, !state.isSending && state.closing);
  };

  /**
   * @param {Choice} choice
   * @param {string} outcome
   */
  const send = async (choice, outcome) => {
    if (!isUsable()) return;
    const body = { ...choice, by: api.name || undefined };
    const key = keys.get(JSON.stringify(body)) ?? newKey();
    keys.set(JSON.stringify(body), key);
    update({ isSending: true, problem: "" });
    try {
      await api.write("POST", `approvals/${encodeURIComponent(request.id)}`, key, body);
      drafts.delete(request.id);
      answered(outcome);
    } catch (error) {
      const isRefused = error instanceof Refusal && error.status < 500;
      update({
        isSending: false,
        problem: labelled(
          isRefused
            ? say("Refused", "Refusé")
            : say("Your answer may not have arrived", "Votre réponse n'est peut-être pas arrivée"),
          `${cause(error)}.`,
        ),
      });
    }
  };

  const warning = () => {
    if (request.tier === "T4")
      return say("This is a T4 call: it cannot be undone.", "C'est un appel T4 : il est irréversible.");
    return (
      hasFailedCheck() &&
      say("A check of these files has not passed.", "Un contrôle de ces fichiers n'est pas accepté.")
    );
  };

  /**
   * @param {Choice} choice
   * @param {string} action
   * @param {string} outcome
   */
  const approve = (choice, action, outcome) => {
    const why = warning();
    if (!why) return send(choice, outcome);
    const pressed = document.activeElement;
    const asked = confirmation(why, action, {
      confirm: () => send(choice, outcome),
      cancel() {
        fill(question);
        if (pressed instanceof HTMLElement) pressed.focus();
      },
    });
    fill(question, asked.element);
    return asked.focus();
  };

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let arming;
  const armSoon = () => {
    clearTimeout(arming);
    arming = setTimeout(() => update({ isArmed: true }), ARMING_MS);
  };

  const once = say("Approve once", "Approuver une fois");
  const question = h("div", { class: "question" });
  const reason = h("input", { required: true, pattern: ".*\\S.*", autocomplete: "off" });
  reason.value = drafts.get(request.id) ?? "";
  reason.addEventListener("input", () => drafts.set(request.id, reason.value));
  const problem = h("p", { class: "problem", role: "alert" });
  const closed = h("p", { class: "closure", role: "alert" });
  const element = h(
    "section",
    { class: "answer stack", "aria-label": say("Your answer", "Votre réponse") },
    closed,
    h(
      "div",
      { class: "choices" },
      button(once, () => approve({ decision: "approve" }, once, say("Approved once", "Approuvé une fois")), {
        class: "primary",
      }),
      form(
        () => send({ decision: "reject", reason: reason.value }, say("Rejected", "Rejeté")),
        { class: "reject" },
        h("label", {}, say("Reason, for the agent", "Motif, pour l'agent"), reason),
        h("button", { class: "danger" }, say("Reject", "Rejeter")),
      ),
    ),
    grantChoice(request, api.isOperator, (grant, action) =>
      approve({ decision: "approve", ...grant }, action, say("Approved and granted", "Approuvé et autorisé")),
    ),
    question,
    problem,
  );
  // Whoever keeps clicking has not seen that the request changed.
  element.addEventListener("pointerdown", () => state.isArmed || armSoon());
  // What is confirmed must be what the options show.
  element.addEventListener(
    "change",
    ({ target }) => target instanceof HTMLInputElement && target.type === "radio" && fill(question),
  );
  update({});
  return {
    /** @param {string} closing Who answered, once that is known. */
    close: (closing) => update({ isClosed: true, closing }),
    /** @param {HTMLElement} panel */
    appendTo(panel) {
      panel.append(element);
      armSoon();
    },
  };
}
