import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Only there to turn a hang into a message; shorter than jest's own limit. */
const PATIENCE_MS = 90_000;

/** Repeats a check until it does not throw, and returns its result. */
export async function eventually(check, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;
  for (let pause = 50; ; pause = Math.min(pause * 1.5, 400)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(pause);
    }
  }
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as any;
  await once(server.close(), 'close');
  return port;
}

/** Starts a program and gathers its output. `ended` gives its exit status, or the signal that ended it. */
export function startProcess(command, args, options = {}) {
  const child = spawn(command, args, options);
  const [out, err] = [[], []];
  child.stdout.on('data', (chunk) => out.push(chunk));
  child.stderr.on('data', (chunk) => err.push(chunk));
  // A program may end without reading its input.
  child.stdin.on('error', () => {});
  const ended = once(child, 'close').then(([status, signal]) => status ?? signal);
  return {
    child,
    ended,
    stdout: () => Buffer.concat(out),
    stderr: () => Buffer.concat(err).toString(),
    isRunning: () => child.exitCode === null && child.signalCode === null,
    stop(signal = 'SIGTERM') {
      child.kill(signal as any);
      return ended;
    },
  };
}

/** Waits for a started program to pass a check, and fails with its output if it ends first. */
export async function whenReady(program, check) {
  const result = await eventually(() => program.isRunning() && check());
  if (program.isRunning()) return result;
  throw new Error(`ended with ${await program.ended}:\n${program.stdout()}${program.stderr()}`);
}

export async function startServer(command, args, port, options = {}) {
  const server = startProcess(command, args, options);
  await whenReady(server, async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    socket.destroy();
  });
  return server;
}
