import { gunzipSync } from 'node:zlib';
import { Header } from '../dist/src/mail/header.js';
import { printTable } from './support/measure.mjs';
import { withBothServers } from './support/public-inbox.mjs';
import { QUERIES } from './support/queries.mjs';

async function matchingIds(url, q) {
  const response = await fetch(`${url}/list/?${new URLSearchParams({ q, x: 'm' })}`, { method: 'POST' });
  if (response.status === 404) return new Set();
  const mails = gunzipSync(await response.arrayBuffer())
    .toString('latin1')
    .split(/^From mboxrd@z .*\n/m);
  return new Set(
    mails.slice(1).map((raw) => new Header(Buffer.from(raw, 'latin1')).value('message-id').trim()),
  );
}

export default (paths, { keep }) =>
  withBothServers(paths, keep, async (urls) => {
    const rows = [['Query', 'Both', 'Only patchtrail', 'Only public-inbox', 'Such as']];
    for (const q of QUERIES) {
      const [ours, theirs] = await Promise.all(Object.values(urls).map((url) => matchingIds(url, q)));
      const onlyOurs = [...ours].filter((id) => !theirs.has(id));
      const onlyTheirs = [...theirs].filter((id) => !ours.has(id));
      const examples = `${onlyOurs[0] ?? '-'} ${onlyTheirs[0] ?? '-'}`;
      rows.push([q, ours.size - onlyOurs.length, onlyOurs.length, onlyTheirs.length, examples]);
    }
    printTable(rows);
  });
