import { Parser } from 'htmlparser2';

/** Returns each link with the text from its start to the end of its table row, or to the next link. */
export function readLinks(html: string): { href: string; text: string }[] {
  const links: { href: string; text: string }[] = [];
  let open: { text: string } | undefined;
  new Parser({
    onopentag(name, { href }) {
      if (name === 'a' && href) open = links[links.push({ href, text: '' }) - 1];
    },
    ontext(text) {
      if (open) open.text += text;
    },
    onclosetag(name) {
      if (name === 'tr' || name === 'pre') open = undefined;
    },
  }).end(html);
  return links;
}
