import type { Warning } from '../../mail/warning.ts';

export function Warnings({ warnings }: { warnings: Warning[] }) {
  return (
    <>
      {warnings.map(({ code, message }) => (
        <p class="notice">
          <strong>Warning ({code}):</strong> {message}
          {code === 'review-by-other' && ', so it is not counted and not in the mbox'}.
        </p>
      ))}
    </>
  );
}
