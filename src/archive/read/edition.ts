/** The edition changes with every change to the archive, so it tells cheaply whether an earlier answer still holds. */
export { readEdition } from '../../store/dialect/edition.ts';
