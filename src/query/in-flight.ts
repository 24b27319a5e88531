import { QueryError } from './tree.ts';
import { wordsOf } from './words.ts';

export interface Touching {
  /** A file or folder from the top of the tree, or only a file's name. */
  path?: string;
  function?: string;
}

function quoted(text: string, what: string): string {
  if (wordsOf(text).length === 0) throw new QueryError(`expected ${what}, got "${text}"`, 0);
  return text.trim().replace(/["“”]/g, ' ');
}

/** Narrows a query to the patches that change a file or a function. A function's definition may be a changed line, or above the hunk. */
export function touching(q: string, { path, function: name }: Touching): string {
  const file = path && quoted(path, 'a path').replace(/^(?:\.?\/)+/, '');
  const word = name && quoted(name, "a function's name");
  const terms = [
    file && `file:"${file.includes('/') ? '^' : ''}${file}"`,
    word && `(${['func', 'added', 'removed'].map((field) => `${field}:"${word}"`).join(' OR ')})`,
  ].filter(Boolean);
  return terms.length === 0 ? q : [...terms, ...(q.trim() ? [`(${q})`] : [])].join(' ');
}
