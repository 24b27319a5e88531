import { isPlainAddress } from '../../mail/notification.ts';
import { loadThankingLists, thanksQueryOf } from '../../store/events/thanks.ts';
import { deleteWebhook, insertWebhook, updateWebhook } from '../../store/events/webhooks.ts';
import type { Database } from '../../store/schema.ts';
import { createSecret } from '../../webhooks/sign.ts';
import { BadInput } from '../errors.ts';
import { postingAddressOf } from '../read/lists.ts';

/** Turns a list's thanks on or off. With `undefined` they stay as they are, and follow the list's address. */
export async function setThanking(db: Database, list: string, isOn: boolean | undefined): Promise<void> {
  const webhook = (await loadThankingLists(db)).get(list);
  if (!isOn && !webhook) return;
  if (isOn === false && webhook) return deleteWebhook(db, webhook.id);
  const address = await postingAddressOf(db, list);
  if (address === null)
    throw new BadInput(
      `the list "${list}" needs an address to send its thanks to; give --address, or --no-thank`,
    );
  if (!isPlainAddress(address))
    throw new BadInput(`expected a plain ASCII address to send thanks to, got ${JSON.stringify(address)}`);
  const url = `mailto:${address}`;
  if (webhook) return updateWebhook(db, webhook.id, { url });
  await insertWebhook(db, {
    url,
    format: 'thanks',
    query: thanksQueryOf(list),
    allow_private: 0,
    status: 'active',
    secret: createSecret(),
    old_secret_until: 0,
    held_until: 0,
    created: Date.now(),
  });
}
