import type { Store } from '../../store/dialect/dialect.ts';
import type { TokenScope } from '../../store/durable-schema.ts';
import { addToken } from '../access/tokens.ts';
import { MAX_LENGTH } from '../tracking/validate.ts';
import { inTransaction } from '../transaction.ts';
import { askForLink, parseRecipient } from './links.ts';

/** `back` is the page to return to. Without a `client`, only the other limits hold. */
export function askToSignIn(
  store: Store,
  typed: string,
  { back, client }: { back: string; client?: string },
) {
  const address = parseRecipient(typed);
  const subject = back.length <= MAX_LENGTH.url ? back : '';
  return inTransaction(store, (tx) => askForLink(tx, { purpose: 'sign-in', address, subject, client }));
}

/** Makes a token that nobody is shown. Its user signs in by mail, now and later, until it is revoked. */
export function inviteUser(
  store: Store,
  name: string,
  scopes: TokenScope[],
  { email, lists }: { email: string; lists?: string[] },
) {
  const address = parseRecipient(email);
  return inTransaction(store, async (tx) => {
    const { token: _, ...created } = await addToken(tx, name, scopes, {
      email: address,
      lists,
      isInvited: true,
    });
    await askForLink(tx, { purpose: 'invite', address, subject: name });
    return created;
  });
}
