import { linesOf, type Side, type WholeFile } from '../../archive/bases/whole-file.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import type { Links } from '../links.ts';
import { NO_SUBJECT, Tabs } from './components.tsx';
import { DiffTable, MAX_FILE_LINES } from './diff-view.tsx';
import { Layout } from './layout.tsx';

interface FileProps {
  links: Links;
  messageId: string;
  title: string;
  file: number;
  side: Side;
}

export function filePage(
  { links, messageId, title, file, side }: FileProps,
  { diff, path, content }: WholeFile,
) {
  const lines = content.includes(0) ? [] : linesOf(content);
  const tab = (name: Side, label: string) => ({
    label,
    href: links.file(messageId, file, name),
    current: name === side,
  });
  return (
    <Layout title={`${path} ${side} ${title}`} links={links}>
      <h1>{path}</h1>
      <p class="meta">
        As it was {side} <a href={links.mail(messageId)}>{title || NO_SUBJECT}</a>, with the series applied to
        its base ·{' '}
        <a href={`${links.api(messageId)}/files/${file - 1}/${side}`} rel="nofollow">
          Raw file
        </a>
      </p>
      <Tabs
        tabs={[
          ...(diff.change === 'added' ? [] : [tab('before', 'Before')]),
          ...(diff.change === 'deleted' ? [] : [tab('after', 'After')]),
        ]}
      />
      <section class="file">
        {lines.length === 0 && <p class="cut">The file is {content.length > 0 ? 'binary' : 'empty'}.</p>}
        <DiffTable>
          {lines.slice(0, MAX_FILE_LINES).map((line, at) => (
            <tr id={`L${at + 1}`}>
              <td class="number only">
                <a href={`#L${at + 1}`} tabindex={-1}>
                  {at + 1}
                </a>
              </td>
              <td>{line}</td>
            </tr>
          ))}
        </DiffTable>
        {lines.length > MAX_FILE_LINES && (
          <p class="cut">The raw file has {formatCount(lines.length - MAX_FILE_LINES, 'more line')}.</p>
        )}
      </section>
    </Layout>
  );
}
