import { mboxEntry } from '../../src/mail/mboxrd.ts';

/** A small mail. Any header can be added through `headers`, or left out by giving null. */
export function mail({
  id,
  subject = 'Hello',
  from = 'Ada Lovelace <ada@example.org>',
  date = 'Mon, 2 Mar 2020 10:00:00 +0000',
  parents = [],
  headers = {},
  body = 'Text.\n',
}: any) {
  const fields = {
    From: from,
    Date: date,
    Subject: subject,
    'Message-ID': id && `<${id}>`,
    'In-Reply-To': parents.length > 0 ? `<${parents.at(-1)}>` : null,
    References: parents.map((parent) => `<${parent}>`).join(' '),
    ...headers,
  };
  const lines = Object.entries<string>(fields).flatMap(([name, value]) =>
    value ? [`${name}: ${value}`] : [],
  );
  return Buffer.from(`${lines.join('\n')}\n\n${body}`);
}

/** The header and body of a mail whose MIME parts nest too deep to be read. */
export const TOO_DEEP = {
  headers: { 'Content-Type': 'multipart/mixed; boundary=b0x' },
  body: Array.from(
    { length: 40 },
    (_, at) => `--b${at}x\nContent-Type: multipart/mixed; boundary=b${at + 1}x\n\n`,
  ).join(''),
};

/** A git diff that replaces one line of a file. */
export function diff(path = 'src/port.c', before = 'int tbl_size;', after = 'int num_ports;') {
  return [
    `diff --git a/${path} b/${path}`,
    'index 1111111..2222222 100644',
    `--- a/${path}`,
    `+++ b/${path}`,
    '@@ -1,3 +1,3 @@ struct port',
    ' {',
    `-${before}`,
    `+${after}`,
    ' }',
    '',
  ].join('\n');
}

export function patchBody(change = diff(), signer = 'Ada Lovelace <ada@example.org>') {
  return `Explain the change.\n\nSigned-off-by: ${signer}\n---\n${change}`;
}

export function mbox(mails) {
  return Buffer.concat(mails.map(mboxEntry));
}

/** A cover and its patches, with the ids NAME-0@example.org and on. Patch N changes `src/NAME-N.c`. */
export function series(name, { count = 2, version = 1, tags = 'PATCH', headers = {} } = {}) {
  const id = (at) => `${name}${version > 1 ? `-v${version}` : ''}-${at}@example.org`;
  return Array.from({ length: count + 1 }, (_, at) =>
    mail({
      id: id(at),
      subject: `[${tags} v${version} ${at}/${count}] ${name}: ${at ? `rework part ${at} of the driver` : 'rework the driver'}`,
      date: `${version} Mar 2020 10:00:${String(at).padStart(2, '0')} +0000`,
      parents: at ? [id(0)] : [],
      headers,
      body: at ? patchBody(diff(`src/${name}-${at}.c`)) : 'Why.\n',
    }),
  );
}
