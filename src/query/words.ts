const NON_ASCII_RUN = /[^\0-\x7f]+/g;
/** Letters that Unicode does not decompose into a base and an accent. */
const PLAIN_LETTERS = new Map(Object.entries({ ß: 'ss', ø: 'o', ł: 'l', đ: 'd', æ: 'ae', œ: 'oe', ı: 'i' }));

function foldRun(run: string): string {
  return (
    run
      .normalize('NFKD')
      .toLowerCase()
      .replace(/\p{M}/gu, '')
      .replace(/[ßøłđæœı]/g, (letter) => PLAIN_LETTERS.get(letter) ?? letter)
      .replace(/[^\p{L}\p{N}]/gu, ' ')
      // These scripts put no space between words, so each character is indexed as a word.
      .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, ' $& ')
  );
}

/** Removes accents and non-ASCII punctuation, so that a search index needs only ASCII rules. */
export function foldAccents(text: string): string {
  const isAscii = Buffer.byteLength(text) === text.length;
  return isAscii ? text : text.replace(NON_ASCII_RUN, foldRun);
}

/** The words of a text, as they are indexed. An underscore is part of a word, as in code. */
export function wordsOf(text: string): string[] {
  return (
    foldAccents(text)
      .toLowerCase()
      .match(/[\w\u0080-\uffff]+/g) ?? []
  );
}

/** Turns each slash into a word, so that `opensm/` finds the folder and not `opensm.h`. */
export function markFolders(path: string): string {
  return path.replaceAll('/', ' _ ');
}

/** Starts a path with a word that no real path has, so that a search can be tied to the top of the tree. */
export function markTop(path: string): string {
  return `__top__ ${path}`;
}

/** Turns a subject's tag into one word that no text has, so that `net` does not find `net-next`. */
export function markPrefix(tag: string): string {
  return `__tag__${Buffer.from(tag.toLowerCase()).toString('hex')}`;
}
