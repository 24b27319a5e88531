export function formatCount(count: number, one: string, many = `${one}s`): string {
  return `${count < 1000 ? count : count.toLocaleString('en')} ${count === 1 ? one : many}`;
}
