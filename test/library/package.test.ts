import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Inside its own folder, a package is found by name through its `exports`. */
const node = async (...args) => (await promisify(execFile)(process.execPath, args)).stdout;
const evaluate = async (script) => JSON.parse(await node('--input-type=module', '--eval', script));

test('the package exports its public names, and parses without a driver or a thread', async () => {
  const found = await evaluate(`
    import { createRequire } from 'node:module';
    let threads = 0;
    process.on('worker', () => threads++);
    const library = await import('patchtrail');
    const { subject } = await library.parseMail('Subject: Hello\\n\\n');
    await new Promise(setImmediate);
    const loaded = Object.keys(createRequire(import.meta.url).cache);
    const drivers = loaded.filter((path) => /node_modules.(?:.*sql|pg|ioredis|piscina)/.test(path));
    console.log(JSON.stringify({ names: Object.keys(library), subject, threads, drivers }));`);
  expect(found).toEqual({
    names: ['UnreadableMail', 'assembleSeries', 'parseMail'],
    subject: 'Hello',
    threads: 0,
    drivers: [],
  });
});

test('beside the library, only package.json can be reached by its path', async () => {
  const resolve = (path) => node('--input-type=commonjs', '--print', `require.resolve('patchtrail/${path}')`);
  expect(await resolve('package.json')).toContain('package.json');
  await expect(resolve('dist/src/cli/main.js')).rejects.toThrow('ERR_PACKAGE_PATH_NOT_EXPORTED');
});

test("the declarations compile strictly, and need no @types package but Node's", async () => {
  const flags = '--ignoreConfig --noEmit --strict --module nodenext --target es2023 --types node --listFiles';
  const files = await node(
    'node_modules/typescript/bin/tsc',
    ...flags.split(' '),
    'test/library/consumer.mts',
  );
  expect(files).toContain('dist/src/library/index.d.ts');
  expect(new Set(files.match(/@types\/[^/]+/g))).toEqual(new Set(['@types/node']));
});
