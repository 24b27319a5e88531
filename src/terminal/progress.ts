import { formatCount } from '../archive/phrases/count.ts';

const TERMINAL_INTERVAL_MS = 200;
const LOG_INTERVAL_MS = 2000;

/** A line on stderr that rewrites itself on a terminal, and repeats now and then in a log. */
export class Progress {
  private readonly started = performance.now();
  private shownAt = this.started;

  constructor(private readonly noun = 'mail') {}

  get seconds(): number {
    return (performance.now() - this.started) / 1000;
  }

  show(count: number, fractionDone: number | null): void {
    const { isTTY } = process.stderr;
    if (performance.now() - this.shownAt < (isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS)) return;
    this.shownAt = performance.now();
    const estimate = fractionDone
      ? `, ${Math.floor(fractionDone * 100)}%, ${Math.ceil((this.seconds * (1 - fractionDone)) / fractionDone)} s left`
      : '';
    this.clear();
    process.stderr.write(
      `${formatCount(count, this.noun)}, ${Math.round(count / this.seconds)}/s${estimate}${isTTY ? '' : '\n'}`,
    );
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}

/** Runs work that reports how many mails it has done, and clears the progress line afterwards. */
export function withProgress<Result>(
  work: (show: (mails: number, fractionDone: number) => void) => Promise<Result>,
): Promise<Result> {
  const progress = new Progress();
  return work((mails, fractionDone) => progress.show(mails, fractionDone)).finally(() => progress.clear());
}
