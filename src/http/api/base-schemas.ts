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
  files: Type.Optional(Type.Array(text, { description: 'Every file in which that patch fails' })),
  commit: Type.String({ description: 'The commit in the way' }),
  title: text,
  date: text,
  ref: text,
  patch: Type.String({ description: 'The Message-ID of the first patch that fails' }),
  merges: Type.Optional(Type.Literal(true, { description: 'Present if a three-way merge resolves it' })),
});

const Git = Type.Object(
  {
    url: text,
    ref: text,
    commit: Type.String({ description: 'What `ref` names. It changes when a review adds a trailer' }),
    baseRef: text,
    latestRef: Type.String({ description: 'This follows the latest revision' }),
  },
  { description: 'Where git fetches the series. Null without a base, or for an unpublished repository' },
);

export const baseFields = {
  base: nullable(Base),
  applies: nullable(
    Type.Boolean({ description: 'Whether an open series applies to the tip of a linked branch' }),
  ),
  conflict: nullable(Conflict),
  remaining: nullable(
    Type.Array(text, { description: 'The patches that were tried on the tip, unless those are all' }),
  ),
  git: nullable(Git),
};
