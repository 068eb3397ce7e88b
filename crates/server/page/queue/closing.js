// How a request left the queue, when it was not answered here.

/** @import { Api } from "../api.js" */
/** @import { Request } from "../types.js" */
import { say } from "../language.js";

/** One new rule may close many requests at once. */
const LATEST_EVENTS = 200;

/**
 * When it lapses, in milliseconds. No event marks that.
 * @param {Request} request
 */
export const lapsesAt = ({ at, lapseSeconds }) => Date.parse(at) + (lapseSeconds ?? Infinity) * 1000;

/**
 * Reads the latest answers, and returns a function that words a request's. It never rejects.
 * @param {Api} api
 */
export async function readClosings(api) {
  const events = await api.events("__approvals__", `last=${LATEST_EVENTS}&limit=${LATEST_EVENTS}`).catch(() => []);
  /** @param {Request} request */
  return (request) => {
    const closing = events.find(
      ({ type, requestId }) => type === "ApprovalDecisionResolvedEvent" && requestId === request.id,
    );
    const by = closing?.approver ?? say("a rule", "une règle");
    switch (closing?.outcome) {
      case "APPROVED":
      case "AUTO_APPROVED":
        return say(`Approved by ${by}`, `Approuvée par ${by}`);
      case "REJECTED":
      case "DENIED":
        return say(`Rejected by ${by}`, `Rejetée par ${by}`);
      case "WITHDRAWN":
        return say("Withdrawn", "Retirée");
      default:
        return lapsesAt(request) <= Date.now() ? say("Lapsed", "Expirée") : say("Closed elsewhere", "Close ailleurs");
    }
  };
}
