// Makes a larger list from real ones. Each mail is written several times, as if other people had made other changes to
// the same files an hour later, so threads and series keep their shapes and every word becomes as much more frequent.
import { closeSync, openSync, writeSync } from 'node:fs';
import { formatMailDate, parseZonedDate } from '../../dist/src/mail/date.js';
import { bodyOffset, Header } from '../../dist/src/mail/header.js';
import { mboxEntry } from '../../dist/src/mail/mboxrd.js';
import { readParts } from '../../dist/src/mail/mime.js';
import { withUnixLineEnds } from '../../dist/src/mail/parts.js';
import { Inputs } from '../../dist/src/sources/files/inputs.js';

const HOUR_MS = 3_600_000;
/** This stands where the copies differ. No mail has it, since a NUL is removed first. */
const MARK = '\0';
const ENCODING_FIELD = /^content-transfer-encoding: *(?:base64|quoted-printable).*$/im;
const SUBJECT_FIELD = /^subject:.*(?:\n[ \t].*)*/im;
const DATE_FIELD = /^date:(.*)$/im;
/** The end of a name, and of the part of an address or Message-ID before its @. */
const PERSON = /(?<=[a-z])(?="? <[^\s<>@]+@)|(?<=[\w=$+-])(?=@\w)/g;
/** The end of a line that a diff adds or removes. Equal changes would count as revisions of each other. */
const CHANGED_LINE = /^(?:\+(?!\+\+ )|-(?!-)).{5,}$/gm;
const CHANGE_ID = /^change-id: ./gim;

/** Splits a mail where its copies differ. The text of a mail with one part is decoded, to be changed like the others. */
async function templateOf(mail) {
  const raw = withUnixLineEnds(mail);
  let header = raw.toString('latin1', 0, bodyOffset(raw));
  let body = raw.subarray(header.length);
  if (ENCODING_FIELD.test(header) && !/^content-type: *multipart/im.test(header)) {
    body = (await readParts(raw, new Header(raw)))[0].bytes;
    header = header.replace(ENCODING_FIELD, 'Content-Transfer-Encoding: 8bit');
  }
  const mark = (text) => text.replaceAll(MARK, '').replace(PERSON, MARK);
  return {
    header: mark(header).replace(SUBJECT_FIELD, `$& ${MARK}`),
    body: mark(body.toString('latin1')).replace(CHANGED_LINE, `$& ${MARK}`).replace(CHANGE_ID, `$&${MARK}`),
    written: parseZonedDate(DATE_FIELD.exec(header)?.[1] ?? ''),
  };
}

function copyOf({ header, body, written }, number) {
  const date = written && formatMailDate({ ...written, date: new Date(+written.date + number * HOUR_MS) });
  const text = (date ? header.replace(DATE_FIELD, `Date: ${date}`) : header) + body;
  return Buffer.from(text.replaceAll(MARK, `x${number}`), 'latin1');
}

/** Writes an mbox with each mail under `path`, followed by its `times - 1` copies. */
export async function multiplyMail(path, times, mbox) {
  const file = openSync(mbox, 'w');
  for await (const { raw } of await Inputs.find([path])) {
    if (!raw) continue;
    const template = await templateOf(raw);
    const copies = Array.from({ length: times - 1 }, (_, at) => copyOf(template, at + 1));
    writeSync(file, Buffer.concat([raw, ...copies].map(mboxEntry)));
  }
  closeSync(file);
}
