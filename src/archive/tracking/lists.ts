// What the operator says of a list.
import type { Store } from '../../store/dialect/dialect.ts';
import { saveList } from '../../store/read/lists.ts';
import { bit } from '../../store/schema.ts';
import { purgeEpochs } from '../epochs/folders.ts';
import { BadInput } from '../errors.ts';
import { setThanking } from './thanking.ts';
import { MAX_LENGTH, requireText } from './validate.ts';

/** What is undefined stays as it is, and null or an empty text unsets. */
export interface ListChange {
  description?: string | null | undefined;
  address?: string | null | undefined;
  subscribe?: string | null | undefined;
  clonable?: boolean | undefined;
  thank?: boolean | undefined;
}

const ADDRESS = /^[\w.+=~-]+@[\p{L}\p{N}.-]+$/u;
/** Some lists are joined by mail. Any other scheme could run a script from a link. */
const SUBSCRIBE_SCHEMES = ['https:', 'http:', 'mailto:'];

const FIELDS = {
  description: { expected: 'a description of one line', isValid: () => true },
  address: { expected: 'an address such as dev@example.org', isValid: (text: string) => ADDRESS.test(text) },
  subscribe: {
    expected: 'an https, http or mailto URL to subscribe at',
    isValid: (text: string) => SUBSCRIBE_SCHEMES.includes(URL.parse(text)?.protocol ?? ''),
  },
};

function checked(change: ListChange, field: keyof typeof FIELDS): string | null | undefined {
  if (change[field] === undefined) return undefined;
  const text = change[field]?.trim();
  if (!text) return null;
  requireText(`the ${field}`, text, field === 'subscribe' ? MAX_LENGTH.url : MAX_LENGTH.note);
  const { expected, isValid } = FIELDS[field];
  if (/\p{Cc}/u.test(text) || !isValid(text))
    throw new BadInput(`expected ${expected}, got ${JSON.stringify(text)}`);
  return text;
}

export async function setList(store: Store, name: string, change: ListChange): Promise<void> {
  const row = {
    description: checked(change, 'description'),
    address: checked({ address: change.address && change.address.toLowerCase() }, 'address'),
    subscribe: checked(change, 'subscribe'),
    is_clonable: change.clonable === undefined ? undefined : bit(change.clonable),
  };
  if ([...Object.values(row), change.thank].every((value) => value === undefined))
    throw new BadInput(
      'give a description, an address, a URL to subscribe at, or whether it is clonable or thanks',
    );
  await store.write(async (db) => {
    await saveList(db, name, row);
    await setThanking(db, name, change.thank);
  });
  if (change.clonable === false) await purgeEpochs(store);
}
