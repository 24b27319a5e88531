/** `toLocaleString` would take 20 ms to load its data. */
const THOUSANDS = /\B(?=(?:\d{3})+$)/g;

export function formatCount(count: number, one: string, many = `${one}s`): string {
  return `${String(count).replace(THOUSANDS, ',')} ${count === 1 ? one : many}`;
}
