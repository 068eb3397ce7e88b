// Keeps up with a stream of the log.
//
// A browser opens six connections to a host, over all its tabs. So one tab holds the stream, under a lock, and the
// others poll until the lock is theirs.

/** @import { Api } from "./api.js" */

const POLL_MS = 1000;
const LONGEST_PAUSE_MS = 5000;
/** The server sends a comment every 15 seconds. */
const SILENCE_MS = 40_000;

/**
 * Runs a step again and again, less often while it fails.
 * @param {() => Promise<unknown>} step
 * @param {(error: unknown) => void} failed
 * @param {AbortSignal} signal
 * @param {number} pause In milliseconds.
 */
export async function repeat(step, failed, signal, pause = POLL_MS) {
  let failures = 0;
  while (!signal.aborted) {
    try {
      await step();
      failures = 0;
    } catch (error) {
      failures += 1;
      if (!signal.aborted) failed(error);
    }
    await new Promise((wake) => setTimeout(wake, Math.min(pause * Math.max(failures, 1), LONGEST_PAUSE_MS)));
  }
}

/**
 * Calls `changed` on connecting, and whenever the stream has grown.
 * @param {Api} api
 * @param {string} stream
 * @param {{ changed: () => Promise<void>, cut: (error: unknown) => void }} listener
 * @param {AbortSignal} signal
 */
export function follow(api, stream, { changed, cut }, signal) {
  /** @type {number | undefined} */
  let seen;
  const poll = async () => {
    const head = (await api.events(stream, "last=1"))[0]?.seq ?? 0;
    if (head !== seen) await changed();
    seen = head;
  };
  /** @param {Lock | null} lock */
  const watch = (lock) => (lock ? listen(api, stream, changed, signal) : poll());
  // There are no locks where the page is served without TLS, but for loopback.
  const step = async () =>
    "locks" in navigator ? navigator.locks.request(stream, { ifAvailable: true }, watch) : poll();
  /** @param {unknown} error */
  const failed = (error) => {
    seen = undefined;
    cut(error);
  };
  void repeat(step, failed, signal);
}

/**
 * `EventSource` cannot send a token, so this reads the stream itself. Only the fact that an event came matters.
 * @param {Api} api
 * @param {string} stream
 * @param {() => Promise<void>} changed
 * @param {AbortSignal} signal
 */
async function listen(api, stream, changed, signal) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  try {
    const options = { headers: { Accept: "text/event-stream" }, signal: AbortSignal.any([signal, connection.signal]) };
    const { body } = await api.send(`sessions/${stream}/events?last=0`, options);
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    await changed();
    for (;;) {
      const chunk = await reader?.read().catch(() => undefined);
      if (!chunk || chunk.done) throw new Error("the connection was lost");
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE_MS);
      const isKeepAlive = /^[:\s]*$/.test(chunk.value);
      if (!isKeepAlive) await changed();
    }
  } finally {
    clearTimeout(watchdog);
    hangUp();
  }
}
