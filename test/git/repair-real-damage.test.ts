import { repairSeries } from '../../src/archive/repair/repair-series.ts';
import { repairPatch } from '../../src/archive/repair/repair.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { wrapped } from '../support/damage.ts';
import { BEFORE, port, source } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';
import { EDITED, LONG, useRepair } from '../support/repair.ts';

const { project, repair, applied } = useRepair();
const SIGNATURE = '-- \n2.39.0\n';
let diff;
beforeAll(() => void (diff = project.diffOf(port(EDITED))));

test.each([
  ['counts that are too high', (text) => text.replace(/^(@@ -\d+),6/m, '$1,10'), 'counted anew'],
  ['counts that are too low', (text) => text.replace(/,9 @@/, ',8 @@') + SIGNATURE, 'counted anew'],
  [
    'wrong counts and wrapped lines',
    (text) => wrapped(text.replace(/,9 @@/, ',12 @@')) + SIGNATURE,
    'counted anew',
  ],
  [
    'one wrong count and prose after it',
    (text) => `${text.replace('-53,6 ', '-53,10 ')}\nThanks.\n`,
    'counted anew',
  ],
  [
    'lines run on to its @@ line',
    (text) => text.replace(/^(@@.*)\n(.*)\n(.*)\n(.*)\n/m, '$1 $2 $3 $4 '),
    'run together',
  ],
  ['a removed line run on to its context', (text) => text.replace('{\n-', '{ -'), 'run together'],
  ['a remark after a blank line', (text) => text.replace('if (rc)\n', '$&\nWhy?\nSee above.\n\n'), 'remarks'],
  ['a cut in a short line', (text) => text.replace('goto', 'go\nto'), 'cut were joined'],
])('a patch with %s is repaired, and its label says so', async (_, damage, note) => {
  const repaired = await repair(damage(diff));
  expect(applied(repaired)).toEqual(port(EDITED));
  expect(Buffer.from(repaired.diff).toString()).toMatch(
    new RegExp(`^# In src/port.c, hunk \\d: .*${note}`, 'm'),
  );
});

test('an @@ line that was broken, or run on to the line before, still starts its hunk', async () => {
  const damaged = diff.replace(/^(@@ -15,7) /m, '$1\n').replace(/\n(@@ -5)/, '  $1');
  expect(applied(await repair(damaged))).toEqual(port(EDITED));
});

test('a link that Outlook added to an address does not reach the file', async () => {
  const files = port(source().replace('\t\tlog_4(p);\n', `$&\t\t/* bo@example.org */\n${LONG}`));
  const damaged = wrapped(project.diffOf(files)).replace('bo@example.org', '$&<mailto:$&>');
  expect(applied(await repair(damaged))).toEqual(files);
});

test.each([
  ['a marked omission', (text) => text.replace('+\t\tif (rc)\n', '[...]\n') + SIGNATURE],
  ['a cut just after a change', (text) => text.slice(0, text.indexOf('+\t\tp->total'))],
  ['added lines that were run together', (text) => text.replace('(rc)\n+', '(rc) +') + SIGNATURE],
  [
    'a long remark just after a long line',
    (text) => text.replace('+ 1;\n', `$&${'Why is that? '.repeat(12)}\n`),
  ],
])('a patch with %s is refused', async (_, damage) => {
  await expect(repair(damage(diff))).rejects.toThrow('fits nowhere');
});

describe('a series', () => {
  const first = source().replaceAll('log_', 'trace_');
  const second = first.replace('\t\ttrace_4(p);\n', `$&${LONG}`);
  const third = second.replace(LONG, LONG.replace('+ 1', '+ 2'));
  const diffs = [];
  beforeAll(() => {
    const { repo } = project;
    for (const text of [first, second, third]) repo.commit('Step', port(text), BEFORE);
    diffs.push(...repo.git(['log', '-3', '--reverse', '-p', '--format=%x00']).split('\0\n\n').slice(1));
    // A repository that had the blobs would need no earlier patch.
    repo.gitSteps([
      ['reset', '--quiet', '--hard', 'HEAD~3'],
      ['reflog', 'expire', '--expire=all', '--all'],
      ['prune'],
    ]);
  });

  async function send(name, bodies) {
    const id = (at) => `${name}-${at}@example.org`;
    await project.add(
      bodies.map((body, at) =>
        mail({
          id: id(at + 1),
          subject: `[PATCH ${at + 1}/3] ${name}: step ${at + 1}`,
          parents: at > 0 ? [id(1)] : [],
          body: patchBody(body),
        }),
      ),
    );
    return requireMail(project.store.read, id(3));
  }

  test('has its earlier patches applied first, and goes into git am with its repairs labelled', async () => {
    const row = await send('trace', [diffs[0], wrapped(diffs[1]), wrapped(diffs[2])]);
    expect(await repairPatch(project.store, { row })).toMatchObject({
      baseSource: 'date',
      after: ['trace-1@example.org', 'trace-2@example.org'],
    });

    const { mbox, repaired } = await repairSeries(project.store, { row });
    expect(repaired.map(({ messageId }) => messageId)).toEqual([
      'trace-2@example.org',
      'trace-3@example.org',
    ]);
    expect(Buffer.from(mbox).toString()).toMatch(/---\n# A reconstruction.*\n# Base of the series/);
    project.repo.git(['am'], { input: mbox });
    expect(project.repo.git(['show', 'HEAD:src/port.c'])).toBe(third);
    const message = 'Explain the change.\n\nSigned-off-by: Ada Lovelace <ada@example.org>\n';
    const labelled = `${message}[patchtrail: reconstructed from a damaged mail]\n`;
    expect(project.repo.git(['log', '-3', '--format=%b%x00']).split('\0\n')).toEqual([
      labelled,
      labelled,
      message,
      '',
    ]);
  });

  test('is refused whole if one patch cannot be repaired', async () => {
    const row = await send('cut', [diffs[0], diffs[1].slice(0, diffs[1].indexOf('+\t\tp->')), diffs[2]]);
    await expect(repairSeries(project.store, { row })).rejects.toThrow(
      /patch 2 <cut-2@example.org>: in src\/port.c, hunk 1 \(line \d+\) fits nowhere/,
    );
  });
});
