import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Contributor } from '../../../archive/contributors/watches.ts';
import type { OwnAction } from '../../../archive/tracking/history.ts';
import { pathTo } from '../../base-path.ts';

interface User {
  name: string;
  /** Null means all lists. */
  lists: string[] | null;
}

/** The signed-in user. It is plain data, since it travels to the process that renders the page. */
export interface Viewer extends User {
  email: string | null;
  /** False for a contributor who is not also a user. */
  hasToken: boolean;
  contributor: Contributor | null;
  canTriage: boolean;
  canModerate: boolean;
  isAdmin: boolean;
  csrfToken: string;
  /** The page's own path and query, to which a form returns. */
  path: string;
  /** This is read before the page's data, so the page shows at least every action up to it. */
  lastAction: number;
  /** Those whom a patch can be handed to. */
  users: User[];
  /** What the viewer has just done or undone, if this page follows a form. */
  done: OwnAction | null;
  /** The bundle that the viewer has just added patches to. */
  bundled: { id: number; list: string; name: string; added: number } | null;
}

export const ViewerContext = createContext<Viewer | null>(null);

export const useViewer = () => useContext(ViewerContext);

/** The routes of the forms, which `pathTo` turns into links. No list name starts with an underscore. */
export const PATHS = {
  signIn: '/_/sign-in',
  signOut: '/_/sign-out',
  askForLink: '/_/sign-in/mail',
  account: '/_/account',
  withdraw: '/_/own/withdraw',
  replace: '/_/own/replace',
  undoOwn: '/_/own/undo',
  watch: '/_/watch',
  stopWatch: '/_/watch/stop',
  tie: '/_/address/add',
  untie: '/_/address/remove',
  triage: '/_/triage',
  correct: '/_/correct',
  confirm: '/_/confirm',
  retest: '/_/retest',
  move: '/_/move',
  undo: '/_/undo',
  moderation: '/_/moderation',
  hide: '/_/moderation/hide',
  unhide: '/_/moderation/unhide',
  release: '/_/moderation/release',
  discard: '/_/moderation/discard',
  block: '/_/moderation/block',
  unblock: '/_/moderation/unblock',
  chooseBundle: '/_/bundle/choose',
  createBundle: '/_/bundle/create',
  addToBundle: '/_/bundle/add',
  arrangeBundle: '/_/bundle/arrange',
  changeBundle: '/_/bundle/change',
  deleteBundle: '/_/bundle/delete',
};

export const signInLink = (back: string) =>
  `${pathTo(PATHS.signIn)}?${new URLSearchParams({ back }).toString()}`;
