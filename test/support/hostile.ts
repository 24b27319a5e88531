import { diff, mail, patchBody } from './mail.ts';

const SCRIPT = '<script>document.title="taken"</script><img src=x onerror=document.title="taken">';
export const ESCAPES = '\x1b]0;taken\x07\x1b[2J\u009b31m\u202e';
export const ODD_ID = "a/b?c#d%e'$(f)@example.org";

/** Mail that carries markup and terminal escapes in every field that is shown. */
export const HOSTILE_MAILS = [
  mail({
    id: ODD_ID,
    subject: `[PATCH] hostile ]]> ${SCRIPT}${ESCAPES}`,
    from: `"<b>Eve</b>${ESCAPES}" <eve@example.org>`,
    headers: { 'Content-Type': 'text/plain; charset=utf-8' },
    body: `${SCRIPT}${ESCAPES}\njavascript:alert(1) https://example.org/"onmouseover="x\n${patchBody(
      diff('<i>x</i>.c', 'old', `</td>${SCRIPT}`),
      '<u>Eve</u> <eve@example.org>',
    )}`,
  }),
  mail({
    id: 'html@example.org',
    subject: 'hostile HTML',
    parents: [ODD_ID],
    headers: { 'Content-Type': 'multipart/mixed; boundary=b' },
    body: [
      `--b\nContent-Type: text/html\n\n<p>Only markup</p>${SCRIPT}`,
      `--b\nContent-Type: image/svg+xml\nContent-Disposition: attachment; filename*=utf-8''..%2F%22a%0D%0AX-Taken%3A%201.svg\n\n${SCRIPT}`,
      '--b--\n',
    ].join('\n'),
  }),
];
