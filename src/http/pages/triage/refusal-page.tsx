import type { Titles } from '../../../archive/read/titles.ts';
import { Conflict, Unconfirmed } from '../../../archive/tracking/refusals.ts';
import { ALL_LISTS, linksOf } from '../../links.ts';
import { toSentence } from '../components.tsx';
import { Layout } from '../layout.tsx';
import { ConfirmationForm, UndoButton, type CorrectionForm, type FormValues } from './forms.tsx';
import { byTitle, History } from './history.tsx';

/** Says why a write was refused, and shows its form again, so that nothing that was typed is lost. */
export function refusalPage(error: Error, values: FormValues, titles: Titles, Form?: typeof CorrectionForm) {
  const isConflict = error instanceof Conflict;
  const title = isConflict ? 'Someone acted first' : 'Nothing was changed';
  const reason = error instanceof Unconfirmed ? error.doubt : error.message;
  const seen = [...(values.seen ?? []), ...(isConflict ? error.actions : [])];
  const links = linksOf(ALL_LISTS);
  return (
    <Layout title={title} links={links}>
      <h1>{title}</h1>
      <p class="notice" role="alert">
        {isConflict ? 'Nothing was changed, because this happened in the meantime.' : toSentence(reason)}
      </p>
      {isConflict && <History entries={error.entries} nameMails={byTitle(titles, links)} hasUndo={false} />}
      {Form && (values.mail ?? values.series) && (
        <Form values={{ ...values, seen }} button={isConflict ? 'Apply anyway' : 'Try again'} />
      )}
      {isConflict && error.actions.length > 0 && values.action !== undefined && (
        <UndoButton
          action={values.action}
          what={`action ${values.action}`}
          label="Undo anyway"
          values={{ ...values, seen }}
        />
      )}
      {error instanceof Unconfirmed && <ConfirmationForm values={values} />}
      <p>
        <a href={values.back}>Go back</a>
      </p>
    </Layout>
  );
}
