import type { ComponentChildren } from 'preact';
import { mayWriteOn } from '../../../archive/tracking/action.ts';
import type { CorrectionKind } from '../../../archive/tracking/corrections.ts';
import { MAX_LENGTH } from '../../../archive/tracking/validate.ts';
import { STATES } from '../../../query/tree.ts';
import { pathTo } from '../../base-path.ts';
import { PATHS, useViewer } from './viewer.ts';

/** A form's fields as they were sent, so that a refused one can be shown again. */
export interface FormValues {
  back?: string;
  mail?: string[];
  series?: string[];
  state?: string;
  delegate?: string;
  kind?: string;
  target?: string;
  note?: string;
  /** These two say what the sender knew of. Showing a form again must not make it seem fresher. */
  lastAction?: number;
  seen?: number[];
  /** The action to undo. */
  action?: number;
}

/** The form that a page's checkboxes belong to. */
export const FORM_ID = 'triage';
/** A user's name follows this in the field `delegate`, so that no name can be taken for `none` or `auto`. */
export const USER_PREFIX = 'user:';

const CORRECTIONS: Record<CorrectionKind, string> = {
  revises: 'It revises this older series',
  'replaced-by': 'It was replaced by this newer series',
  'not-revises': 'It does not revise this series',
  'not-replaced-by': 'It was not replaced by this series',
  landed: 'It landed as this commit',
  'not-landed': 'It did not land',
  auto: 'Withdraw the corrections',
};

/** Whether the viewer may triage mail that is on these lists or, without them, any mail. */
export function useMayTriage(lists?: string[]): boolean {
  const viewer = useViewer();
  return viewer !== null && viewer.canTriage && (!lists || mayWriteOn(viewer, lists));
}

/** Tells a signed-in viewer why there is no form for what is on these lists. */
export function WhyNoForm({ lists, to = 'triage here' }: { lists?: string[]; to?: string }) {
  const viewer = useViewer();
  if (useMayTriage(lists) || !viewer?.hasToken) return null;
  return (
    <p class="quiet no-form">
      You cannot {to}, because your token{' '}
      {viewer.canTriage
        ? `may write only on ${viewer.lists?.join(', ')}, and this is on ${[...new Set(lists)].join(', ')}.`
        : 'lacks the scope "state".'}
    </p>
  );
}

interface PostFormProps {
  /** One of `PATHS`. */
  action: string;
  values?: FormValues;
  id?: string;
  class?: string;
  'aria-label'?: string;
  children: ComponentChildren;
}

export function PostForm({ action, values = {}, children, ...attributes }: PostFormProps) {
  const viewer = useViewer();
  return (
    <form method="post" action={pathTo(action)} {...attributes}>
      <input type="hidden" name="_csrf" value={viewer?.csrfToken} />
      <input type="hidden" name="lastAction" value={values.lastAction ?? viewer?.lastAction} />
      <input type="hidden" name="back" value={values.back ?? viewer?.path} />
      {(['mail', 'series', 'seen'] as const).map((name) =>
        values[name]?.map((id) => <input type="hidden" name={name} value={id} />),
      )}
      {children}
    </form>
  );
}

export function Choice({
  label,
  name,
  value,
  options,
}: {
  label: string;
  name: string;
  value?: string;
  options: string[][];
}) {
  return (
    <span class="field">
      <label for={`set-${name}`}>{label}</label>
      <select id={`set-${name}`} name={name}>
        {options.map(([option, text = option]) => (
          <option value={option} selected={option === value}>
            {text}
          </option>
        ))}
      </select>
    </span>
  );
}

export function Note({ value }: { value?: string }) {
  return (
    <input
      name="note"
      value={value}
      maxLength={MAX_LENGTH.note}
      placeholder="Note"
      aria-label="Note"
      autocomplete="off"
    />
  );
}

interface FormProps {
  values: FormValues;
  /** The lists of the mail. */
  lists?: string[];
  button?: string;
}

/** Sets a state, a delegate or both on the mails in `values` or, if it has none, on the checked rows. */
export function TriageForm({
  values,
  lists,
  button = 'Apply',
  offersBundle,
}: FormProps & { offersBundle?: boolean }) {
  const users = useViewer()?.users.filter((user) => !lists || mayWriteOn(user, lists)) ?? [];
  const isForRows = !values.mail && !values.series;
  if (!useMayTriage(lists)) return null;
  const unchanged = ['', '(keep)'];
  return (
    <PostForm
      action={PATHS.triage}
      values={values}
      id={FORM_ID}
      class={isForRows ? 'triage for-rows' : 'triage'}
      aria-label="Triage"
    >
      {isForRows && <b class="checked-count">Checked rows</b>}
      <Choice
        label="State"
        name="state"
        value={values.state}
        options={[unchanged, ...STATES.map((state) => [state]), ['auto', '(computed)']]}
      />
      <Choice
        label="Delegate"
        name="delegate"
        value={values.delegate}
        options={[
          unchanged,
          ...users.map(({ name }) => [USER_PREFIX + name, name]),
          ['none', '(nobody)'],
          ['auto', '(by the rules)'],
        ]}
      />
      <Note value={values.note} />
      <button>{button}</button>
      {offersBundle && <button formaction={pathTo(PATHS.chooseBundle)}>Add to bundle…</button>}
    </PostForm>
  );
}

/** The form for a page's checked rows if the viewer may triage any of them, and the reason for those left out. */
export function RowsForm({ rows }: { rows: { lists: string[] }[] }) {
  const viewer = useViewer();
  if (!viewer || rows.length === 0) return null;
  const lists = rows.flatMap((row) => row.lists);
  const barred = rows.filter((row) => !mayWriteOn(viewer, row.lists));
  const isMixed = viewer.canTriage && barred.length > 0 && barred.length < rows.length;
  return (
    <>
      <WhyNoForm lists={lists} />
      <TriageForm values={{}} lists={lists} offersBundle />
      {isMixed && (
        <p class="quiet no-form">
          Some rows have no checkbox, because your token may write only on {viewer.lists?.join(', ')}.
        </p>
      )}
    </>
  );
}

/** Adds a row to those that the page's `RowsForm` acts on. */
export function RowCheckbox({
  of,
  id,
  title,
  lists,
}: {
  of: 'mail' | 'series';
  id: string;
  title: string;
  lists?: string[];
}) {
  return useMayTriage(lists) ? (
    <label class="pick-area">
      <input
        type="checkbox"
        class="pick"
        form={FORM_ID}
        name={of}
        value={id}
        aria-label={`Select ${title}`}
      />
    </label>
  ) : null;
}

export function CorrectionForm({ values, lists, button = 'Correct' }: FormProps) {
  if (!useMayTriage(lists)) return null;
  return (
    <PostForm action={PATHS.correct} values={values} class="triage" aria-label="Correction">
      <Choice label="Correction" name="kind" value={values.kind} options={Object.entries(CORRECTIONS)} />
      <input
        name="target"
        value={values.target}
        placeholder="Message-ID, commit or link"
        aria-label="Message-ID, commit or link"
        autocomplete="off"
        spellcheck={false}
      />
      <Note value={values.note} />
      <button>{button}</button>
    </PostForm>
  );
}

/** Sends a correction again exactly as it was, so that the confirmation cannot pass to another. */
export function ConfirmationForm({ values }: Pick<FormProps, 'values'>) {
  return (
    <PostForm action={PATHS.correct} values={values} class="triage" aria-label="Confirmation">
      {(['kind', 'target', 'note'] as const).map((name) => (
        <input type="hidden" name={name} value={values[name]} />
      ))}
      <input type="hidden" name="force" value="true" />
      <button>Correct it anyway</button>
    </PostForm>
  );
}

export function UndoButton({
  action,
  what,
  label = 'Undo',
  values,
  isOwn,
}: {
  action: number;
  what: string;
  label?: string;
  values?: FormValues;
  /** The viewer did it as an author. */
  isOwn?: boolean;
}) {
  return (
    <PostForm action={isOwn ? PATHS.undoOwn : PATHS.undo} values={values} class="inline undo">
      <button name="action" value={action} aria-label={`${label}: ${what}`}>
        {label}
      </button>
    </PostForm>
  );
}
