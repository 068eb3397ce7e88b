// The buttons that answer one request. They are made for it, and are never reused for another.

/** @import { Api } from "../api.js" */
/** @import { Choice, Request } from "../types.js" */
import { Refusal, newKey } from "../api.js";
import { button, enable, fill, form, h } from "../dom.js";
import { cause, labelled } from "../format.js";
import { say } from "../language.js";
import { grantChoice } from "./grant-choice.js";

/** A click that comes sooner was aimed at what was there before. */
const ARMING_MS = 600;
const CLOSED = say("Withdrawn, or answered elsewhere", "Retirée, ou traitée ailleurs");

/**
 * The reasons being typed, by request. They outlive the view.
 * @type {Map<string, string>}
 */
const drafts = new Map();

/**
 * @param {Api} api
 * @param {Request} request
 * @param {(outcome: string) => void} answered
 */
export function answerForm(api, request, answered) {
  const state = { isArmed: false, isSending: false, isClosed: false, problem: "" };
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
    fill(closed, state.isClosed && !state.isSending && CLOSED);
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
      button(
        say("Approve once", "Approuver une fois"),
        () => send({ decision: "approve" }, say("Approved once", "Approuvé une fois")),
        { class: "primary" },
      ),
      form(
        () => send({ decision: "reject", reason: reason.value }, say("Rejected", "Rejeté")),
        { class: "reject" },
        h("label", {}, say("Reason, for the agent", "Motif, pour l'agent"), reason),
        h("button", { class: "danger" }, say("Reject", "Rejeter")),
      ),
    ),
    grantChoice(request, api.isOperator, (grant) =>
      send({ decision: "approve", grant }, say("Approved and granted", "Approuvé et autorisé")),
    ),
    problem,
  );
  update({});
  return {
    close: () => update({ isClosed: true }),
    /** @param {HTMLElement} panel */
    appendTo(panel) {
      panel.append(element);
      setTimeout(() => update({ isArmed: true }), ARMING_MS);
    },
  };
}
