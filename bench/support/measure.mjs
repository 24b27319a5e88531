import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { sum } from 'd3-array';
import { table } from '../../dist/src/terminal/terminal.js';
import { Inputs } from '../../dist/src/sources/files/inputs.js';
import { patchtrail } from '../../test/support/cli.ts';

const scratch = mkdtempSync(join(tmpdir(), 'patchtrail-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
// A signal would otherwise end the benchmark without its clean-up.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

/** Ends a started program with the benchmark, also if that fails or is interrupted. */
export function stopAtExit(program) {
  process.prependListener('exit', () => program.child.kill());
  return program;
}

export function scratchFolder() {
  return mkdtempSync(join(scratch, 'part-'));
}

export function scratchFile(content) {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, content);
  return file;
}

export async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function percentile(values, percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
}

export function printTable(rows) {
  const cell = (value) =>
    typeof value === 'number' && !Number.isInteger(value) ? value.toFixed(2) : `${value}`;
  console.log(table(rows.map((row) => row.map(cell))).join('\n'));
}

export async function readMails(paths) {
  const mails = [];
  for await (const found of await Inputs.find(paths)) if (found.raw) mails.push(found.raw);
  return mails;
}

/** Runs a command of patchtrail that must succeed, and gives its output. */
export async function run(env, ...args) {
  const { status, stdout, stderr } = await patchtrail(args, { env });
  if (status !== 0) throw new Error(`patchtrail ${args[0]} failed: ${stderr}`);
  return stdout;
}

export function childrenOf(pid) {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
}

/** A child process may end at any moment. */
function zeroIfEnded(error) {
  if (error.code === 'ENOENT' || error.code === 'ESRCH') return 0;
  throw error;
}

/** The resident memory of a process and its children. A page that they share is counted for each. */
export function megabytesOf(pid) {
  try {
    const kilobytes = /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0;
    return childrenOf(pid).reduce((sum, child) => sum + megabytesOf(child), kilobytes / 1024);
  } catch (error) {
    return zeroIfEnded(error);
  }
}

/** As `megabytesOf`, but a shared page is divided among those that share it (PSS). A child that starts git shares all. */
export async function proportionalMegabytesOf(pid) {
  try {
    const kilobytes = /^Pss:\s*(\d+)/m.exec(await readFile(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0;
    return kilobytes / 1024 + sum(await Promise.all(childrenOf(pid).map(proportionalMegabytesOf)));
  } catch (error) {
    return zeroIfEnded(error);
  }
}
