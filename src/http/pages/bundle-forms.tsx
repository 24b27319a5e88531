import type { BundleSummary } from '../../archive/bundles/read.ts';
import { MAX_NAME_LENGTH } from '../../archive/bundles/write.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import { Choice, FORM_ID, PostForm, type FormValues } from './triage/forms.tsx';
import { PATHS } from './triage/viewer.ts';

/** A bundle form's fields as they were sent. */
export interface BundleValues extends FormValues {
  bundle?: number;
  name?: string;
  list?: string;
  public?: boolean;
  /** Message-IDs, as they were typed. */
  typed?: string;
}

const BundleId = ({ id }: { id?: number }) => <input type="hidden" name="bundle" value={id} />;

function Name({ value, label }: { value?: string; label: string }) {
  return (
    <input
      name="name"
      value={value}
      maxLength={MAX_NAME_LENGTH}
      placeholder={label}
      aria-label={label}
      autocomplete="off"
      required
    />
  );
}

/** Makes a bundle on one of `lists`, with the mails in `values`. */
export function CreateForm({ values, lists }: { values: BundleValues; lists: string[] }) {
  return (
    <PostForm action={PATHS.createBundle} values={values} class="triage" aria-label="New bundle">
      <Name value={values.name} label="Name of a new bundle" />
      {lists.length > 1 ? (
        <Choice label="List" name="list" value={values.list} options={lists.map((list) => [list])} />
      ) : (
        <input type="hidden" name="list" value={lists[0]} />
      )}
      <label class="check">
        <input type="checkbox" name="public" value="true" checked={values.public} /> Public
      </label>
      <button>Create</button>
    </PostForm>
  );
}

/** Adds the mails in `values` to one of these bundles. */
export function ChooseForm({ values, bundles }: { values: BundleValues; bundles: BundleSummary[] }) {
  const options = bundles.map(({ id, name, patchCount }) => [
    String(id),
    `${name} (${formatCount(patchCount, 'patch', 'patches')})`,
  ]);
  return (
    <PostForm action={PATHS.addToBundle} values={values} class="triage" aria-label="Existing bundle">
      <Choice label="Bundle" name="bundle" value={String(values.bundle)} options={options} />
      <button>Add</button>
    </PostForm>
  );
}

export function AddForm({ values }: { values: BundleValues }) {
  const label = 'Message-IDs of patches or covers';
  return (
    <PostForm action={PATHS.changeBundle} values={values} class="triage" aria-label="Add patches">
      <BundleId id={values.bundle} />
      <input
        name="typed"
        value={values.typed}
        placeholder={label}
        aria-label={label}
        autocomplete="off"
        spellcheck={false}
        required
      />
      <button>Add</button>
    </PostForm>
  );
}

export function RenameForm({ values }: { values: BundleValues }) {
  return (
    <PostForm action={PATHS.changeBundle} values={values} class="triage" aria-label="Rename">
      <BundleId id={values.bundle} />
      <Name value={values.name} label="Name" />
      <button>Rename</button>
    </PostForm>
  );
}

/** Acts on the checked rows. The rows' arrows send it too. */
export function ArrangeForm({ bundle }: { bundle: BundleSummary }) {
  return (
    <PostForm action={PATHS.arrangeBundle} id={FORM_ID} class="triage for-rows" aria-label="Arrange">
      <BundleId id={bundle.id} />
      <b class="checked-count">Checked rows</b>
      <input
        name="position"
        inputMode="numeric"
        placeholder={`Position, 1 to ${bundle.patchCount}`}
        aria-label="Position"
        autocomplete="off"
      />
      <button>Move</button>
      <button name="remove" value="true">
        Remove
      </button>
    </PostForm>
  );
}

/** The id of the arrow that moves the patch at a position. */
export const arrowId = (direction: 'up' | 'down', position: number) => `${direction}-${position}`;

interface ArrowsProps {
  messageId: string;
  title: string;
  position: number;
  patchCount: number;
}

/** An arrow names the position to go to, so that a double click moves the patch once. */
export function Arrows({ messageId, title, position, patchCount }: ArrowsProps) {
  const arrow = (direction: 'up' | 'down', to: number, sign: string) => (
    <button
      form={FORM_ID}
      id={arrowId(direction, position)}
      name={direction}
      value={`${to} ${messageId}`}
      disabled={to < 1 || to > patchCount}
      aria-label={`Move ${direction}: ${title}`}
    >
      {sign}
    </button>
  );
  return (
    <span class="arrows">
      {arrow('up', position - 1, '↑')}
      {arrow('down', position + 1, '↓')}
    </span>
  );
}

/** Each setting has a form of its own, so that renaming from an old tab cannot make a bundle public again. */
export function BundleSettings({ bundle, patchesHash }: { bundle: BundleSummary; patchesHash: string }) {
  const { id, name } = bundle;
  return (
    <section>
      <h2>Change it</h2>
      <AddForm values={{ bundle: id }} />
      <RenameForm values={{ bundle: id, name }} />
      <PostForm action={PATHS.changeBundle} class="triage" aria-label="Visibility">
        <BundleId id={id} />
        <span>{bundle.public ? 'Every reader of the archive can see it.' : 'Only you can see it.'}</span>
        <button name="public" value={String(!bundle.public)}>
          {bundle.public ? 'Make private' : 'Make public'}
        </button>
      </PostForm>
      <details class="triage-more">
        <summary>Delete the bundle</summary>
        <PostForm action={PATHS.deleteBundle} class="triage" aria-label="Delete">
          <BundleId id={id} />
          <input type="hidden" name="patchesHash" value={patchesHash} />
          <span>This cannot be undone. The patches stay in the archive.</span>
          <button>Delete</button>
        </PostForm>
      </details>
    </section>
  );
}
