export interface Progress {
  /** Says where the work stands. Cheap enough to call at every step. */
  update(status: string): void;
  /** Takes the status off a terminal, before other output or at the end. */
  clear(): void;
}

const FIRST_REPORT_MS = 1000;
const TERMINAL_INTERVAL_MS = 200;
const LOG_INTERVAL_MS = 5000;

/** Progress on stderr: one live line on a terminal, an occasional line in a log, and nothing for short work. */
export function startProgress(stream: NodeJS.WriteStream = process.stderr): Progress {
  let due = performance.now() + FIRST_REPORT_MS;
  let isShown = false;
  return {
    update(status) {
      const now = performance.now();
      if (now < due) return;
      due = now + (stream.isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
      isShown = stream.isTTY;
      stream.write(stream.isTTY ? `\r\x1b[K${status.slice(0, (stream.columns || 80) - 1)}` : `${status}\n`);
    },
    clear() {
      if (isShown) stream.write("\r\x1b[K");
      isShown = false;
    },
  };
}
