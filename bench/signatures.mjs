// Compares our verdict on each ed25519 signature with that of the real patatt.
import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isSignedBy, readDeveloperSignatures } from '../dist/src/mail/developer-signature.js';
import { splitFields } from '../dist/src/mail/fields.js';
import { Header } from '../dist/src/mail/header.js';
import { printTable, readMails, scratchFolder } from './support/measure.mjs';

const home = scratchFolder();
const env = { PATH: process.env.PATH, HOME: home, XDG_DATA_HOME: home, GIT_CONFIG_NOSYSTEM: '1' };

const signatureFields = (raw) =>
  splitFields(raw).filter(({ name, value }) => name === 'x-developer-signature' && /\ba=ed25519/.test(value));

/** patatt looks for a key by address and selector, and a person may have used several under one selector. */
function trust(raw, { identity, key }) {
  const [local, domain = ''] = identity.split('@').map(encodeURIComponent);
  const folder = join(home, 'patatt/public/ed25519', domain.replace(/^\.+/, ''), local.replace(/^\.+/, ''));
  mkdirSync(folder, { recursive: true });
  for (const { value } of signatureFields(raw))
    writeFileSync(join(folder, /\bs=(\w[\w.-]*)/.exec(value)?.[1] ?? 'default'), key ?? '');
}

async function compare(raw) {
  const signatures = await readDeveloperSignatures(raw);
  for (const signature of signatures) trust(raw, signature);
  writeFileSync(join(home, 'mail'), raw);
  // patatt takes a single file for an mbox, and succeeds if it finds no mail there.
  const { status, stderr, error } = spawnSync('patatt', ['validate', 'mail', 'mail'], {
    cwd: home,
    env,
  });
  if (error) throw error;
  return {
    ours: signatures.length > 0 && signatures.every((each) => isSignedBy(each, each.key ?? '')),
    theirs: status === 0 && stderr.includes('PASS'),
    hasUnsignedText: signatures.some((each) => each.hasUnsignedText),
    said: stderr.toString().replace(/\s+/g, ' ').trim(),
  };
}

export default async function signatures(path, { last, count, seed }) {
  const mails = (await readMails([path])).slice(last ? -last : 0);
  const signed = mails.filter((raw) => signatureFields(raw).length > 0);
  const sample = signed
    .map((raw) => ({ raw, rank: hash('sha1', seed + hash('sha1', raw)) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, count);
  const results = [];
  for (const { raw } of sample) {
    const result = await compare(raw);
    results.push(result);
    const { ours, theirs, hasUnsignedText, said } = result;
    if (!ours || !theirs || hasUnsignedText)
      console.log(
        JSON.stringify({ id: new Header(raw).value('message-id'), ours, theirs, hasUnsignedText, said }),
      );
  }
  const counted = (test) => results.filter(test).length;
  console.log(`\n${mails.length} mails, ${signed.length} signed with ed25519, ${sample.length} compared\n`);
  printTable([
    ['both pass', counted(({ ours, theirs }) => ours && theirs)],
    ['both fail', counted(({ ours, theirs }) => !ours && !theirs)],
    ['only patchtrail passes', counted(({ ours, theirs }) => ours && !theirs)],
    ['only patatt passes', counted(({ ours, theirs }) => !ours && theirs)],
    ['pass, with unsigned text', counted(({ ours, hasUnsignedText }) => ours && hasUnsignedText)],
  ]);
}
