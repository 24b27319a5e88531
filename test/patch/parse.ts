import { analyse } from '../../src/patch/analyse.ts';
import { toRecord } from '../../src/patch/record.ts';
import { mail } from '../support/mail.ts';

/** The record of raw bytes, or of a small mail made from the fields that `mail` takes. */
export async function parse(fields): Promise<any> {
  const raw = Buffer.isBuffer(fields)
    ? fields
    : mail({ id: 'one@example.org', subject: '[PATCH] port: rename', ...fields });
  return toRecord(await analyse(raw), Date.now());
}

export function counts({ files }) {
  return files.map(({ path, added, removed }) => `${path} +${added} -${removed}`);
}

/** The fields of a multipart mail. Each part is its header, a blank line and its body. */
export function multipart(...parts) {
  return {
    headers: { 'Content-Type': 'multipart/mixed; boundary=edge' },
    body: `${parts.map((part) => `--edge\n${part}\n`).join('')}--edge--\n`,
  };
}

export function attachment(name, content, type = 'text/x-patch') {
  return `Content-Type: ${type}
Content-Disposition: attachment; filename="${name}"
Content-Transfer-Encoding: base64

${Buffer.from(content).toString('base64')}`;
}

/** A mail whose only text lies under so many levels of multipart. */
export function nested(depth) {
  let part = '\nDeep.';
  for (let level = 0; level < depth; level++) {
    part = `Content-Type: multipart/mixed; boundary=b${level}x\n\n--b${level}x\n${part}\n--b${level}x--`;
  }
  return Buffer.from(`Subject: nested\n${part}\n`);
}
