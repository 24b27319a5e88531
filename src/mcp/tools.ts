// What an agent is told of each tool. answers.ts has what the tools do.
import Type, { type Static } from 'typebox';
import { SCOPES } from '../archive/read/discussion-text.ts';
import { strictObject } from '../http/api/route-schemas.ts';
import { QUERY_LANGUAGE } from '../query/language.ts';

const optional = (description: string) => Type.Optional(Type.String({ description }));
const list = optional('A list name; all lists by default');
const cursor = optional('From the end of the page before');
const limit = Type.Optional(Type.Integer({ minimum: 1, maximum: 50, default: 10 }));
const id = Type.String({
  description: 'A Message-ID, a link to a mail, or the id of a commit that came from it',
});
const diffs = Type.Optional(Type.Boolean({ description: 'Keep the diffs, which are otherwise summed up' }));

export const TOOLS = {
  find_discussions: {
    description: `Search the archive. Gives discussions, best first, each with what became of it. Plain words are ranked, and need not all occur; an empty query gives the latest. ${QUERY_LANGUAGE}`,
    input: strictObject({ query: Type.String(), list, limit, cursor }),
  },
  read_discussion: {
    description:
      'Read mail as compact text, with who answered whom. Signatures and most quotes are left out.',
    input: strictObject({
      id,
      scope: Type.Optional(
        Type.Enum([...SCOPES], {
          default: 'thread',
          description: 'That mail, its thread, or the threads of all revisions of its series',
        }),
      ),
      diffs,
      cursor,
    }),
  },
  why: {
    description:
      'Why is this code as it is? Gives the commit that wrote some lines, its patch and reviewers, the remarks on those lines, what the maintainer changed, later fixes, other patches that name the commit, and the discussion of every revision. It looks through commits that only moved or reformatted a line.',
    input: strictObject({
      about: Type.String({ description: 'PATH:LINE, PATH:FIRST-LAST, or a commit id' }),
      list,
      diffs,
      cursor,
    }),
  },
  queue: {
    description:
      'List the open series and whom each waits on, newest first. With a path or a function: what is in flight for it.',
    input: strictObject({
      query: optional('Terms as for find_discussions, such as waiting:review author:ada'),
      path: optional('Only what changes this file or folder'),
      function: optional('Only what changes or calls this function'),
      list,
      limit,
      cursor,
    }),
  },
  series: {
    description:
      "Get a series: its state, patches, revisions, base, the ref for git fetch, and the reviewers' remarks that are still open.",
    input: strictObject({
      id,
      all_remarks: Type.Optional(
        Type.Boolean({ description: 'Also those that were answered or led to a change' }),
      ),
      cursor,
    }),
  },
  compare_revisions: {
    description:
      'Show what changed from an earlier revision of a series to this one, patch by patch, and who asked for it.',
    input: strictObject({
      id,
      from: optional('A mail of the earlier revision; the previous one by default'),
      cursor,
    }),
  },
  find_similar: {
    description:
      'Was something like this proposed before, and what became of it? Give a diff, or the id of a patch.',
    input: strictObject({
      diff: optional('A diff, as git diff prints it'),
      id: Type.Optional(id),
      list,
      limit,
    }),
  },
};

export type ToolName = keyof typeof TOOLS;
export type Arguments<Name extends ToolName> = Static<(typeof TOOLS)[Name]['input']>;
export type ToolCall = { [Name in ToolName]: { tool: Name; args: Arguments<Name> } }[ToolName];
