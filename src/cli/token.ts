import { createToken, listTokens, revokeToken } from '../archive/access/tokens.ts';
import { inviteUser } from '../archive/contributors/sign-in.ts';
import { listHasMail } from '../archive/read/lists.ts';
import { SettingError } from '../settings/error.ts';
import { readSmtpServer } from '../settings/smtp.ts';
import type { Store } from '../store/dialect/dialect.ts';
import type { TokenScope } from '../store/durable-schema.ts';
import { printItems } from '../terminal/listing.ts';
import { printJson, printLines, warn } from '../terminal/terminal.ts';
import { withExistingStore, withStore } from './with-store.ts';

interface CreateOptions {
  scope?: TokenScope[];
  email?: string;
  list?: string[];
  json?: boolean;
}

/** What a maintainer needs in order to sign in and triage, also in a private archive. */
const DEFAULT_SCOPES: TokenScope[] = ['read', 'state'];

async function warnOfUnknownLists(store: Store, lists: string[]): Promise<void> {
  for (const each of lists) if (!(await listHasMail(store, each))) warn(`the list "${each}" has no mail yet`);
}

export async function create(name: string, options: CreateOptions): Promise<void> {
  const { scope = DEFAULT_SCOPES, email, list: lists = [] } = options;
  const created = await withStore(async (store) => {
    await warnOfUnknownLists(store, lists);
    return createToken(store, name.trim(), scope, { email, lists });
  });
  if (options.json) return printJson(created);
  process.stderr.write('The token is shown only now:\n');
  await printLines(created.token);
}

export async function invite(name: string, options: CreateOptions & { email: string }): Promise<void> {
  const { scope = DEFAULT_SCOPES, email, list: lists = [] } = options;
  if (!readSmtpServer(process.env))
    throw new SettingError('SMTP_URL', 'an invitation needs a mail server; set this here and for the daemon');
  const invited = await withStore(async (store) => {
    await warnOfUnknownLists(store, lists);
    return inviteUser(store, name.trim(), scope, { email, lists });
  });
  if (options.json) return printJson(invited);
  await printLines(`The daemon will mail a link to ${invited.email}. "token revoke" ends the invitation.`);
}

export async function list(output: { json?: boolean }): Promise<void> {
  await printItems(
    await withExistingStore((store) => listTokens(store.read)),
    output,
    'There are no tokens.',
    (token) => ({
      NAME: token.name,
      SCOPES: token.scopes.join(),
      CREATED: token.created,
      REVOKED: token.revoked,
      EMAIL: token.email,
      LISTS: token.lists?.join() ?? 'all',
    }),
  );
}

export async function revoke(name: string): Promise<void> {
  await withExistingStore((store) => revokeToken(store, name.trim()));
  await printLines(`Revoked the token "${name.trim()}"`);
}
