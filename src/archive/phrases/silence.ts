export function describeSilence({ silentBefore }: { silentBefore: number }): string {
  return `no mail since ${new Date(silentBefore).toISOString().slice(0, 10)}`;
}
