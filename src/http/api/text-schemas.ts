import Type from 'typebox';
import { TEXT_PAGE } from '../../archive/read/discussion-text.ts';
import { pageParameters } from './route-schemas.ts';
import { count, nullable, paging, Person, text, time } from './schemas.ts';

export const textParameters = {
  diffs: Type.Optional(Type.Boolean({ description: 'Keep the diffs, which are otherwise summed up' })),
  size: Type.Optional(
    Type.Integer({
      minimum: TEXT_PAGE.LEAST,
      maximum: TEXT_PAGE.MOST,
      default: TEXT_PAGE.DEFAULT,
      description: 'About how many characters of the discussion a page has',
    }),
  ),
  cursor: pageParameters.cursor,
};

export const DiscussionText = Type.Object({
  items: Type.Array(
    Type.Object({
      number: Type.Integer({ description: 'Its place in the whole discussion, from 1' }),
      messageId: text,
      from: Person,
      date: time,
      subject: Type.Optional(
        Type.String({ description: "Absent for a reply that keeps its parent's subject" }),
      ),
      suspect: Type.Optional(Type.Boolean({ description: 'Present if it may be forged' })),
      answers: nullable(Type.Integer({ description: 'The number of the mail that it answers' })),
      text: Type.String({ description: 'What its sender wrote, under the quoted lines that it answers' }),
    }),
  ),
  total: count,
  remaining: Type.Integer({ description: 'How many mails follow this page' }),
  elsewhere: Type.Integer({
    description: "How many more mails its series' history has, on other patches or revisions",
  }),
  next: paging.next,
});
