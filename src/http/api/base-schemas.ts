import Type from 'typebox';
import { BASE_EVIDENCE } from '../../archive/settle/base-fields.ts';
import { count, nullable, text } from './schemas.ts';

const Base = Type.Object(
  {
    commit: text,
    evidence: Type.Enum([...BASE_EVIDENCE]),
    repository: count,
    ref: text,
    needs: Type.Array(text, {
      description:
        'The keys of series that have not landed. If there are any, apply the mbox with dependencies',
    }),
  },
  { description: 'The commit that the whole series has applied to' },
);

const Conflict = Type.Object({
  file: text,
  commit: Type.String({ description: 'The commit in the way' }),
  title: text,
  date: text,
  ref: text,
  patch: Type.String({ description: 'The Message-ID of the first patch that fails' }),
  merges: Type.Optional(Type.Literal(true, { description: 'Present if a three-way merge resolves it' })),
});

export const baseFields = {
  base: nullable(Base),
  applies: nullable(
    Type.Boolean({ description: 'Whether an open series applies to the tip of a linked branch' }),
  ),
  conflict: nullable(Conflict),
};
