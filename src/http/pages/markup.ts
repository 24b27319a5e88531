import type { ComponentChildren, VNode } from 'preact';
import { jsxEscape, jsxTemplate } from 'preact/jsx-runtime';

interface Template {
  tpl: string[];
  exprs: unknown[];
}

function append({ tpl, exprs }: Template, value: unknown): void {
  if (typeof value === 'string') tpl[exprs.length] += value;
  else if (Array.isArray(value)) for (const each of value) append({ tpl, exprs }, each);
  else if (value !== null) {
    const { props } = value as VNode<Partial<Template>>;
    if (props.tpl?.length === 1) tpl[exprs.length] += props.tpl[0]!;
    else tpl[exprs.push(value)] = '';
  }
}

/**
 * HTML for what a page repeats in every row, where JSX would take as long as the search. Each value is escaped as in
 * JSX, and one that is an attribute's must stand in double quotes.
 */
export function markup(pieces: TemplateStringsArray, ...values: ComponentChildren[]): VNode {
  const template: Template = { tpl: [pieces[0] ?? ''], exprs: [] };
  for (let at = 0; at < values.length; at++) {
    append(template, jsxEscape(values[at]));
    append(template, pieces[at + 1]);
  }
  return jsxTemplate(template.tpl, ...template.exprs);
}
