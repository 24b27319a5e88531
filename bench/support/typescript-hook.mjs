// Lets the benchmarks start servers with the tests' own code, which Node 20 cannot read unaided.
import { fileURLToPath } from 'node:url';
import { transformFile } from '@swc/core';

export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const { code } = await transformFile(fileURLToPath(url), { jsc: { target: 'es2022' } });
  return { format: 'module', source: code, shortCircuit: true };
}
