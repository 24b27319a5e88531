import { parseSubject } from '../../src/patch/subject.ts';
import { patchBody } from '../support/mail.ts';
import { parse } from './parse.ts';

const PLAIN = { title: 'fix it', isReply: false, version: null, index: null, total: null, prefixes: [] };

test.each([
  ['[PATCH] fix it', { isTagged: true }],
  ['[dev] [PATCH v2 1/3] fix it', { version: 2, index: 1, total: 3 }],
  ['[dev] [users][ofa-general] [PATCH] fix it', {}],
  ['[dev] fix it', { isTagged: false }],
  ['[PATCH][TRIVIAL] fix it', { prefixes: ['TRIVIAL'] }],
  ['[dev] [TRIVIAL][PATCH] fix it', { prefixes: ['TRIVIAL'] }],
  ['[PATCH][v3][17/21] fix it', { version: 3, index: 17, total: 21 }],
  ['[PATCH][13/12] fix it', { index: 13, total: 12 }],
  ['[PATCH1/8] fix it', { index: 1, total: 8 }],
  ['[PATCHv2] fix it', { version: 2 }],
  ['[PATCHv2 01/10] fix it', { version: 2, index: 1, total: 10 }],
  ['[RFC] fix it', { isTagged: true, prefixes: ['RFC'] }],
  ['[RFC/PATCH] fix it', { prefixes: ['RFC'] }],
  ['[for-next 1/9] fix it', { index: 1, total: 9, prefixes: ['for-next'] }],
  ['[PATCH rdma-next v1 2/4] fix it', { version: 1, index: 2, total: 4, prefixes: ['rdma-next'] }],
  ['[RESEND] [PATCH] fix it', { prefixes: ['RESEND'] }],
  ['[PATCH 2 of 5] fix it', { index: 2, total: 5 }],
  ['[PATCH 2/N] fix it', { index: 2 }],
  ['[PATCH v5.1 10/12] fix it', { version: 5.1, index: 10, total: 12 }],
  ['[PATCH for v5.4] fix it', { prefixes: ['for', 'v5.4'] }],
  ['[PATCH take 3] fix it', { version: 3 }],
  ['[GIT PULL] fix it', { isPull: true }],
  ['[pull request][net] fix it', { isPull: true, prefixes: ['net'] }],
  ['[patch V2, 3/4]: fix it', { version: 2, index: 3, total: 4 }],
  ['[Patch-v2] - fix it', { version: 2 }],
  ['(PATCH 1/2) fix it', { index: 1, total: 2 }],
  ['PATCH: fix it', { isTagged: true }],
  ['PATCH 1/2] fix it', { index: 1, total: 2 }],
  ['[PATCH 1/2 fix it', { index: 1, total: 2 }],
  ['[PATCH] 1/2 fix it', { index: 1, total: 2 }],
  ['RFC: fix it', { prefixes: ['RFC'] }],
  ['Subject: [PATCH] fix it', {}],
  ['Fwd: [PATCH] fix it', {}],
  ['[dev] [Fwd: [dev] [PATCH 1/2] fix it]', { index: 1, total: 2 }],
  ['[dev] ***SPAM*** [PATCH 1/2] fix it', { index: 1, total: 2 }],
  ['{Spam?} Re: [PATCH] fix it', { isReply: true }],
  ['[PATCH(v2)] fix it', { isTagged: true, version: 2 }],
  ['[PATCHv2-1/3] fix it', { version: 2, index: 1, total: 3 }],
  ['[PATCH 1 out of 2] fix it', { index: 1, total: 2 }],
  ['[RFCPATCH] fix it', { isTagged: true, prefixes: ['RFC'] }],
  ['[GIT-PULL] fix it', { isPull: true }],
  ['GIT PULL: fix it', { isPull: true }],
  ['[PATCH] fix it (v2)', { version: 2 }],
  ['[PATCH] fix it [1/3]', { index: 1, total: 3 }],
  ['[PATCH v3] fix it (v2)', { version: 3, title: 'fix it (v2)' }],
  ['[dev] fix it (v2)', { title: 'fix it (v2)' }],
])('reads %s', (subject, differences) => {
  expect(parseSubject(subject)).toMatchObject({ ...PLAIN, ...differences });
});

test.each([
  'Re:',
  'RE:',
  'Re[2]:',
  'AW:',
  'SV:',
  'Antw:',
  'Odp.:',
  'R:',
  'Rép. :',
  'Réf :',
  'Ответ:',
  '回复：',
  '[dev] Re:',
])('takes %s for a reply', (prefix) => {
  expect(parseSubject(`${prefix} [PATCH] fix it`)).toMatchObject({ isReply: true, title: 'fix it' });
});

test.each(['ref: count users', 'fw: load early', '10/100 Ethernet', 'RFC 822 dates', 'use a[i] twice'])(
  'leaves the title "%s" whole',
  (title) => {
    expect(parseSubject(`[PATCH] ${title}`)).toMatchObject({ ...PLAIN, title });
  },
);

test.each([
  ['folded', '[PATCH v2\n 1/3] port: café\n\tnames'],
  ['Q-encoded', '=?iso-8859-1?q?=5BPATCH_v2_1/3=5D_port=3A_caf=E9?=\n =?iso-8859-1?q?_names?='],
  ['B-encoded', `=?utf-8?b?${Buffer.from('[PATCH v2 1/3] port: café names').toString('base64')}?=`],
  ['split inside a character', '[PATCH v2 1/3] port: =?utf-8?q?caf=C3?=\n =?utf-8?q?=A9?= names'],
])('reads a subject that is %s', async (_, subject) => {
  const { patch } = await parse({ subject, body: patchBody() });
  expect(patch).toMatchObject({ title: 'port: café names', version: 2, index: 1, total: 3 });
});
