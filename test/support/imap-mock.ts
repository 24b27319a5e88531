import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';

/** An IMAP server on loopback, with the habits that Dovecot cannot be given. `mails` maps UIDs to bytes. */
export async function startImapMock(mails: Map<number, any>, { uidNext = true, limit = Infinity } = {}) {
  const refused = new Set<number>();
  const uids = () => [...mails.keys()].sort((a, b) => a - b);
  function inRange(range, numbers) {
    const [from, to = from] = range.split(':').map((end) => (end === '*' ? numbers.at(-1) : Number(end)));
    return numbers.filter((each) => each >= Math.min(from, to) && each <= Math.max(from, to));
  }
  function answer(command, send) {
    const all = uids();
    const [, byUid, verb, range] = /^(UID )?(SEARCH UID|FETCH) (\S+)/.exec(command) ?? [];
    if (command.startsWith('CAPABILITY')) send('* CAPABILITY IMAP4rev1');
    if (command.startsWith('LIST')) send('* LIST () "/" INBOX');
    if (command.startsWith('EXAMINE')) {
      send(`* ${all.length} EXISTS\r\n* OK [UIDVALIDITY 7] ok`);
      if (uidNext) send(`* OK [UIDNEXT ${(all.at(-1) ?? 0) + 1}] ok`);
    }
    if (!verb) return 'OK done';
    const named = byUid ? inRange(range, all) : [all[Number(range) - 1]];
    // RFC 9738: the server works from the highest UID down, and stops at its limit.
    const served = named.slice(-limit);
    if (verb !== 'FETCH') send(['* SEARCH', ...served].join(' '));
    else if (served.some((uid) => refused.has(uid))) return 'NO cannot read it';
    else
      for (const uid of served) {
        const raw = mails.get(uid).toString('latin1');
        const item = command.includes('BODY')
          ? `BODY[] {${raw.length}}\r\n${raw}`
          : `RFC822.SIZE ${raw.length}`;
        send(`* ${all.indexOf(uid) + 1} FETCH (UID ${uid} ${item})`);
      }
    return served.length < named.length ? `OK [MESSAGELIMIT ${limit} ${served[0]}] partial` : 'OK done';
  }
  const server = createServer({ noDelay: true }, (socket) => {
    const send = (line) => socket.write(`${line}\r\n`, 'latin1');
    send('* OK ready');
    createInterface(socket)
      .on('error', () => {})
      .on('line', (line) => {
        const [tag, ...words] = line.split(' ');
        send(`${tag} ${answer(words.join(' '), send)}`);
      });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `imap://ada@127.0.0.1:${(server.address() as any).port}/INBOX`,
    refused,
    close: () => server.close(),
  };
}
