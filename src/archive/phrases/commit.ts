export function shortCommitId(commit: string): string {
  return commit.slice(0, 12);
}
