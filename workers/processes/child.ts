import { fork, type ChildProcess } from 'node:child_process';
import type { Breach, ChildMessage, Limits, TaskMessage } from './protocol.ts';

export interface ChildOptions {
  /** A module that calls `serveTasks`. */
  entry: URL;
  limits: Limits;
  nodeFlags?: string[];
  env?: NodeJS.ProcessEnv;
}

export interface Ending {
  /** The signal, exit status or error. */
  cause: string;
  breach?: Breach;
}

/** V8's own limit is set this far above ours, since it would end the process without naming the step at fault. */
const HEAP_MARGIN = 2;

/** One child process of a pool. */
export class Child<Task, Result> {
  readonly ended: Promise<Ending>;
  private readonly process: ChildProcess;

  constructor(
    { entry, limits, nodeFlags = [], env }: ChildOptions,
    onMessage: (message: ChildMessage<Result>) => void,
  ) {
    this.process = fork(entry, [JSON.stringify({ limits, parent: process.pid })], {
      execArgv: [`--max-old-space-size=${HEAP_MARGIN * limits.megabytes}`, ...nodeFlags],
      env,
      serialization: 'advanced',
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    });
    let printed = '';
    this.process.stdout?.setEncoding('utf8').on('data', (text: string) => (printed += text));
    this.process.on('message', onMessage);
    this.ended = new Promise((resolve) => {
      this.process.on('error', ({ message }) => resolve({ cause: message }));
      this.process.on('close', (status, signal) => {
        // A module that NODE_OPTIONS loads may have printed something first.
        const breach = /\{"limit":[^{}]*\}$/.exec(printed)?.[0];
        resolve({
          cause: signal ?? `exit status ${status}`,
          breach: breach === undefined ? undefined : (JSON.parse(breach) as Breach),
        });
      });
    });
  }

  /** A failure to send means that the process has ended, which `ended` reports. */
  send(message: TaskMessage<Task>): void {
    this.process.send(message, () => undefined);
  }

  kill(): void {
    this.process.kill('SIGKILL');
  }
}
