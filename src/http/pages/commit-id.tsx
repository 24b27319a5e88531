import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { shortCommitId } from '../../archive/phrases/commit.ts';

const CommitUrls = createContext(new Map<string, string>());

/** Makes links of the commit ids on a page that `readCommitUrls` has found a forge for. */
export function withCommitUrls(urls: Map<string, string>, page: VNode): VNode {
  return <CommitUrls.Provider value={urls}>{page}</CommitUrls.Provider>;
}

export function CommitId({ id }: { id: string }) {
  const url = useContext(CommitUrls).get(id);
  const code = <code title={id}>{shortCommitId(id)}</code>;
  return url ? <a href={url}>{code}</a> : code;
}
