import { useArchive } from '../support/archive.ts';
import { mail, patchBody } from '../support/mail.ts';

const archive = useArchive();
const BEN = 'Ben Rook <ben@example.org>';
const TRAILER = `Reviewed-and-tested-by: ${BEN}\n`;

test('a combined trailer counts as each of its reviews, in a reply and in a patch', async () => {
  await archive.add([
    mail({ id: 'a@example.org', subject: '[PATCH] one', body: patchBody() }),
    mail({ id: 'r@example.org', subject: 'Re: one', from: BEN, parents: ['a@example.org'], body: TRAILER }),
    mail({ id: 'b@example.org', subject: '[PATCH] two', body: TRAILER + patchBody() }),
  ]);
  expect((await archive.find('reviewed-by:ben tested-by:ben')).sort()).toEqual([
    'a@example.org',
    'b@example.org',
  ]);
});
