// Mail in the shapes that change what git makes of it. Strings are binary.
export const DIFF = 'diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+new\n';
export const BODY = `Reset the port.\n\nSigned-off-by: Ada <ada@example.org>\n---\n f | 2 +-\n\n${DIFF}-- \n2.39.5\n\n`;
export const FROM = 'Ada Lovelace <ada@example.org>';

export const utf8 = (text) => Buffer.from(text).toString('latin1');
export const base64 = (text) => `${btoa(text).replace(/.{76}/g, '$&\n')}\n`;

export function written({
  from = FROM,
  subject = '[PATCH v2 1/2] port: reset it',
  fields = '',
  body = BODY,
}) {
  return Buffer.from(
    `From: ${from}\nSubject: ${subject}\nMessage-ID: <1@example.org>\n${fields}\n${body}`,
    'latin1',
  );
}

const type = (value, encoding = '8bit') => `Content-Type: ${value}\nContent-Transfer-Encoding: ${encoding}\n`;

export const SHAPES = {
  'a patch': {},
  'a cover letter': { subject: '[PATCH 0/2] Ports', body: 'Two patches.\n\n\n' },
  'blank lines first': { body: `\n\n${BODY}` },
  'prefixes and folds': { subject: 'Re: [dev] RE:[PATCH]  port:\n\treset [all] of it' },
  'a quoted name': { from: '"Lovelace, Ada \\"A.\\"" <Ada@Example.org>' },
  'a name in a comment': { from: 'ada@example.org (Ada Lovelace)' },
  'a comment in a name': { from: 'Ada (Ports) <ada@example.org>' },
  'no name': { from: 'ada@example.org' },
  'a long name': { from: `${'Ada '.repeat(20)}<ada@example.org>` },
  'encoded words': {
    from: '=?utf-8?q?Ad=C3=A0_L?= <ada@example.org>',
    subject: `=?utf-8?q?=5BPATCH=5D_voil=C3=A0?=\n =?UTF-8?B?${btoa(utf8(' ça'))}?= va`,
  },
  'a name in Latin-1': { from: '=?iso-8859-1?q?Ad=E0_L?= <ada@example.org>' },
  'another author': { body: utf8(`From: Grâce Hopper <grace@example.org>\n\n${BODY}`) },
  'a subject in the body': { body: `Subject: port:\n reset it\n\n${BODY}` },
  'Latin-1': {
    fields: type('text/plain; charset="ISO-8859-1"', 'base64'),
    body: base64(`Voil\xe0.\n${BODY}+\xe9\n`),
  },
  'quoted-printable': {
    fields: type('text/plain; charset=utf-8', 'quoted-printable'),
    body: `Voil=C3=A0 a lo=\nng line=20\n${BODY}`,
  },
  'base64 with CRLF': {
    fields: type('text/plain', 'base64'),
    body: base64(BODY.replace('new\n', 'new\r\n')),
  },
  'an attached patch': {
    fields: 'Content-Type: multipart/mixed; boundary="B"\n',
    body: `Preamble\n--B\n${type('text/plain; charset=latin1', 'quoted-printable')}\nVoil=E0\n--B\n${type('text/x-patch', 'base64')}\n${base64(DIFF)}--B--\nEpilogue\n`,
  },
};

/** These have text that a reader sees otherwise than git does. */
export const MISREAD_SHAPES = {
  'flowed text': { fields: type('text/plain; format=flowed'), body: `One \ntwo \n  three\n${BODY}` },
  'a date in the body': { body: `Date: Mon, 2 Mar 2020 10:00:00 +0000\nFrom: G <g@example.org>\n\n${BODY}` },
  'another subject in the body': { body: `[PATCH] other\n\n${BODY}` },
  'an author but no patch': { body: 'From: Grace <grace@example.org>\n\nText\n' },
  'nested parts with HTML': {
    fields: 'Content-Type: multipart/mixed; boundary=B\n',
    body: `--B\nContent-Type: multipart/alternative; boundary=C\n\n--C\n\nText\n--C\n${type('text/html')}\n<p>Text\n--C--\n\n--B\n\n${DIFF}--B--\n`,
  },
};
