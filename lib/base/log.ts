import { host } from "../host/mod.ts";
import { once } from "./data.ts";
import { printable } from "./text.ts";

/** Everything that nyl says besides its result. It goes to standard error, with secrets hidden. */
export interface Log {
  /** Shown with `-v`, after the name of the part that speaks. */
  debug(speaker: string, message: string): void;
  info(message: string): void;
  /** As `info`, in colour. Indented lines, which are hints, stay plain. */
  error(message: string): void;
  /** One line that the next message replaces on a terminal, where empty text clears it. A CI job gets one now and then. */
  progress(message: string): void;
  /** Keeps a value out of all later messages. */
  hide(secret: string): void;
  /** `text` without hidden values, passwords in URLs, or characters that would drive a terminal. */
  redact(text: string): string;
}

/** How often progress is shown. A terminal has one line that is overwritten, and the log of a CI job gets a new one. */
const PROGRESS_INTERVAL_MS = { terminal: 100, ci: 10_000, nowhere: Infinity };

function placeOfProgress(): keyof typeof PROGRESS_INTERVAL_MS {
  if (host.isTerminal("stderr")) return "terminal";
  return host.env().CI ? "ci" : "nowhere";
}

export function createLog(verbose: boolean, colored: () => boolean = () => false): Log {
  const hidden = new Set<string>();
  const place = once(placeOfProgress);
  let shownAt = performance.now();
  let showing = false;

  const redact = (text: string): string =>
    [...hidden].sort((a, b) => b.length - a.length).reduce((rest, secret) => rest.replaceAll(secret, "***"), text)
      .replace(/\b(https?|oci):\/\/[^\s/]*@/gi, "$1://***@")
      .replace(/:\/\/([^\s/:@]*):[^\s/]*@/g, "://$1:***@")
      .split("\n").map(printable).join("\n");
  const write = (text: string): void => {
    host.write("stderr", showing ? `\r\x1b[K${text}` : text);
    showing = false;
  };
  const info = (message: string): void => write(`${redact(message)}\n`);

  return {
    info,
    redact,
    error: (message) => write(`${redact(message).replace(/^\S.*/gm, colored() ? "\x1b[31m$&\x1b[0m" : "$&")}\n`),
    debug: (speaker, message) => void (verbose && info(`[${speaker}] ${message}`)),
    hide: (secret) => void (secret !== "" && hidden.add(secret)),
    progress(message) {
      if (message === "") return void (showing && write(""));
      // A short run ends before it has to find out where it writes.
      const waitedMs = performance.now() - shownAt;
      if (waitedMs < PROGRESS_INTERVAL_MS.terminal || waitedMs < PROGRESS_INTERVAL_MS[place()]) return;
      shownAt = performance.now();
      if (place() === "ci") return info(message);
      write(redact(message).slice(0, 78));
      showing = true;
    },
  };
}
