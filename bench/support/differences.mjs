const EXAMPLE_LENGTH = 100;
/** An example starts this far before the first character that differs. */
const LEAD_IN = 30;

const isObject = (value) => typeof value === 'object' && value !== null;

function excerpts(theirs, ours) {
  const [a, b] = [theirs, ours].map((value) => JSON.stringify(value) ?? 'absent');
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const start = Math.max(0, same - LEAD_IN);
  return [a, b].map((text) => text.slice(start, start + EXAMPLE_LENGTH));
}

/** Counts, for each field of each route, how often two servers' answers differ in it. */
export class Differences {
  routes = new Map();

  /** `where` names the answer in an example. */
  compare(route, where, theirs, ours) {
    if (!this.routes.has(route)) this.routes.set(route, { answers: 0, values: 0, fields: new Map() });
    const counts = this.routes.get(route);
    counts.answers++;
    const found = new Map();
    const walk = (field, a, b) => {
      if (!isObject(a) || !isObject(b) || a.length !== b.length) {
        counts.values++;
        const name = field || `(only in ${a ? 'Patchwork' : 'patchtrail'})`;
        if (a !== b && !found.has(name)) found.set(name, [where, ...excerpts(a, b)]);
        return;
      }
      for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
        const step = Array.isArray(a) ? '[]' : `${field && '.'}${field.endsWith('headers') ? '*' : key}`;
        walk(field + step, a[key], b[key]);
      }
    };
    walk('', theirs, ours);
    for (const [field, example] of found)
      counts.fields.set(field, [...(counts.fields.get(field) ?? []), example]);
  }

  report(examples) {
    return [...this.routes].flatMap(([route, { answers, values, fields }]) => [
      `${route}: ${answers} compared, with ${values} values${fields.size > 0 ? '' : ', all equal'}`,
      ...[...fields].flatMap(([field, found]) => [
        `  ${field}: ${found.length} differ`,
        ...found
          .slice(0, examples)
          .flatMap(([where, a, b]) => [`    ${where}`, `      Patchwork:  ${a}`, `      patchtrail: ${b}`]),
      ]),
    ]);
  }
}
