import { createToken, listTokens, revokeToken } from '../archive/admin/tokens.ts';
import type { TokenScope } from '../store/durable-schema.ts';
import { printItems } from './listing.ts';
import { printJson, printLines } from './terminal.ts';
import { withExistingStore, withStore } from './with-store.ts';

export async function create(name: string, options: { scope: TokenScope[]; json?: boolean }): Promise<void> {
  const created = await withStore((store) => createToken(store, name.trim(), options.scope));
  if (options.json) return printJson(created);
  process.stderr.write('The token is shown only now:\n');
  await printLines(created.token);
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
    }),
  );
}

export async function revoke(name: string): Promise<void> {
  await withExistingStore((store) => revokeToken(store, name.trim()));
  await printLines(`Revoked the token "${name.trim()}"`);
}
