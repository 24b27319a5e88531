import type { Person } from '../../mail/person.ts';
import { wordsOf } from '../../query/words.ts';

/**
 * A key that is equal for one name in any order, or null for a single word, which is too common to tell a person by.
 * Anyone can borrow a name, so this may tidy a list of people, but never prove who someone is.
 */
export function fullNameOf({ name }: Pick<Person, 'name'>): string | null {
  const words = wordsOf(name ?? '');
  return words.length > 1 ? words.sort().join(' ') : null;
}
