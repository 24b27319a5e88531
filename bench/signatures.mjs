// Compares our verdict on each ed25519 signature with that of the real patatt.
import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isSignedBy, readDeveloperSignatures } from '../dist/src/mail/developer-signature.js';
import { splitFields } from '../dist/src/mail/fields.js';
import { footerStart } from '../dist/src/mail/footer.js';
import { splitMail } from '../dist/src/mail/mail.js';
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

/** Rewrites the lines of a mail's first part, and drops its other parts. */
async function withLines(raw, change) {
  const { parts } = await splitMail(raw);
  const lines = change(parts[0].bytes.toString('latin1').split('\n'));
  const fields = splitFields(raw).filter(({ name }) => name && !name.startsWith('content-'));
  return Buffer.from(`${fields.map(({ text }) => text).join('')}\n${lines.join('\n')}\n`, 'latin1');
}

const withoutFooter = (lines) => lines.slice(0, footerStart(lines));

function withChangedByte(lines) {
  const at = lines.findLastIndex((line) => /[a-z]/.test(line));
  return lines.with(
    at,
    lines[at].replace(/[a-z]/, (letter) => letter.toUpperCase()),
  );
}

/** The subject's prefixes are not signed, so this changes its end. */
function withChangedSubject(raw) {
  const { text } = splitFields(raw).find(({ name }) => name === 'subject');
  const changed = text.replace(/[a-z](?=[^a-z]*$)/, (letter) => letter.toUpperCase());
  return Buffer.from(
    raw.toString('latin1').replace(text, () => changed),
    'latin1',
  );
}

/** patatt 0.6 hashes the whole body whatever `l=` says, so it passes a mail only without the list's footer. */
const FORMS = {
  'as archived': (raw) => raw,
  'without the footer': (raw) => withLines(raw, withoutFooter),
  'and a changed byte in the body': (raw) => withLines(raw, (lines) => withChangedByte(withoutFooter(lines))),
  'or in the subject': (raw) => withLines(raw, withoutFooter).then(withChangedSubject),
};

const OUTCOMES = {
  'both pass': ({ ours, theirs }) => ours && theirs,
  'both fail': ({ ours, theirs }) => !ours && !theirs,
  'only patchtrail passes': ({ ours, theirs }) => ours && !theirs,
  'only patatt passes': ({ ours, theirs }) => !ours && theirs,
  'unsigned text': ({ ours, hasUnsignedText }) => ours && hasUnsignedText,
};

export default async function signatures(path, { last, count, seed, verbose }) {
  const mails = (await readMails([path])).slice(last ? -last : 0);
  const signed = mails.filter((raw) => signatureFields(raw).length > 0);
  const sample = signed
    .map((raw) => ({ raw, rank: hash('sha1', seed + hash('sha1', raw)) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, count);
  const rows = [];
  for (const [form, toForm] of Object.entries(FORMS)) {
    const results = [];
    for (const { raw } of sample) {
      const result = await compare(await toForm(raw));
      results.push(result);
      if (verbose && result.ours !== result.theirs)
        console.log(
          JSON.stringify({ form, id: (await splitMail(raw)).header.value('message-id'), ...result }),
        );
    }
    rows.push([form, ...Object.values(OUTCOMES).map((test) => results.filter(test).length)]);
  }
  console.log(`${mails.length} mails, ${signed.length} signed with ed25519, ${sample.length} compared\n`);
  printTable([['mail', ...Object.keys(OUTCOMES)], ...rows]);
}
