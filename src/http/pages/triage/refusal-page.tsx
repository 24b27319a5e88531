import { Conflict } from '../../../archive/tracking/refusals.ts';
import { ALL_LISTS, linksOf } from '../../links.ts';
import { Layout } from '../layout.tsx';
import type { CorrectionForm, FormValues } from './forms.tsx';
import { History } from './history.tsx';

const links = linksOf(ALL_LISTS);

/** Says why a write was refused, and shows its form again, so that nothing that was typed is lost. */
export function refusalPage(error: Error, values: FormValues, Form?: typeof CorrectionForm) {
  const isConflict = error instanceof Conflict;
  const title = isConflict ? 'Someone acted first' : 'Nothing was changed';
  return (
    <Layout title={title} links={links}>
      <h1>{title}</h1>
      <p class="notice" role="alert">
        {isConflict
          ? 'Nothing was changed, because this happened in the meantime.'
          : `${error.message.charAt(0).toUpperCase()}${error.message.slice(1)}.`}
      </p>
      {isConflict && <History entries={error.entries} links={links} hasUndo={false} />}
      {Form && (values.mail ?? values.series) && (
        <Form values={values} button={isConflict ? 'Apply anyway' : 'Try again'} />
      )}
      <p>
        <a href={values.back}>Go back</a>
      </p>
    </Layout>
  );
}
