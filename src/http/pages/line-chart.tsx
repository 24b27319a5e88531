// Labels are placed in percent and only the lines are stretched, so the text keeps its size at any width.
import { max, min, pairs, ticks, tickStep } from 'd3-array';

export interface Axis {
  ticks: { value: number; label: string }[];
  /** From 0 at the bottom to 1 at the top. */
  heightOf(value: number): number;
}

export interface Line {
  name: string;
  /** One for each month. A null leaves a gap. */
  values: (number | null)[];
}

/** This many labels fit side by side on a phone. */
const MAX_LABELS = 5;
const MONTH_STEPS = [1, 2, 3, 6, 12, 24, 36, 60];
const DURATIONS = [
  { value: 1, label: '≤ 1 hour' },
  { value: 6, label: '6 hours' },
  { value: 24, label: '1 day' },
  { value: 7 * 24, label: '1 week' },
  { value: 30 * 24, label: '1 month' },
  { value: 91 * 24, label: '3 months' },
  { value: 365 * 24, label: '1 year' },
  { value: 5 * 365 * 24, label: '5 years' },
];

const valuesOf = (lines: Line[]) => lines.flatMap(({ values }) => values.filter((value) => value !== null));
const percent = (share: number) => `${(100 * share).toFixed(2)}%`;

export function countAxis(lines: Line[]): Axis {
  const peak = Math.max(4, max(valuesOf(lines)) ?? 0);
  const step = tickStep(0, peak, 4);
  const top = Math.ceil(peak / step) * step;
  return {
    ticks: ticks(0, top, top / step).map((value) => ({ value, label: value.toLocaleString('en') })),
    heightOf: (value) => value / top,
  };
}

/** Waits run from minutes to years, so the scale is logarithmic. */
export function hoursAxis(lines: Line[]): Axis {
  const [least = 1, most = 1] = [min(valuesOf(lines)), max(valuesOf(lines))];
  const first = Math.min(
    DURATIONS.length - 2,
    Math.max(
      0,
      DURATIONS.findLastIndex(({ value }) => value <= least),
    ),
  );
  const above = DURATIONS.findIndex(({ value }, at) => at > first && value >= most);
  const shown = DURATIONS.slice(first, above < 0 ? undefined : above + 1);
  const [bottom, top] = [shown[0]?.value ?? 1, shown.at(-1)?.value ?? 1];
  return {
    ticks: shown,
    heightOf: (hours) => Math.log(Math.min(top, Math.max(bottom, hours)) / bottom) / Math.log(top / bottom),
  };
}

function labelMonths(months: string[]) {
  const step = MONTH_STEPS.find((each) => months.length <= each * MAX_LABELS) ?? 120;
  return months.flatMap((month, at) => {
    const [year, inYear] = [Number(month.slice(0, 4)), Number(month.slice(5)) - 1];
    return (12 * year + inYear) % step === 0 ? { at, label: step < 12 ? month : String(year) } : [];
  });
}

interface ChartProps {
  /** Says in words what the chart shows. */
  label: string;
  months: string[];
  /** The second is drawn fainter. */
  lines: [Line, Line];
  axis: Axis;
  /** What a pointer on a month is told. */
  describe: (at: number) => string;
}

export function LineChart({ label, months, lines, axis, describe }: ChartProps) {
  const xOf = (at: number) => (at + 0.5) / months.length;
  const yOf = (value: number) => 1 - axis.heightOf(value);
  const pointOf = (at: number, value: number) => `${xOf(at).toFixed(4)} ${yOf(value).toFixed(4)}`;
  const pathOf = ({ values }: Line) =>
    pairs([null, ...values])
      .map(([before, value], at) =>
        value === null ? '' : `${before === null ? 'M' : 'L'}${pointOf(at, value)}`,
      )
      .join('');
  const dotsOf = ({ values }: Line) =>
    values
      .map((value, at) =>
        value !== null && (values[at - 1] ?? values[at + 1] ?? null) === null
          ? `M${pointOf(at, value)}h0`
          : '',
      )
      .join('');
  const draw = (name: string, line: Line) => [
    <path class={name} d={pathOf(line)} />,
    // A month without neighbours has no line to show it.
    <path class={`${name} dots`} d={dotsOf(line)} />,
  ];
  return (
    <figure class="plot">
      <svg role="img" aria-label={label}>
        {axis.ticks.map(({ value, label: text }) => [
          <line x1="0" x2="100%" y1={percent(yOf(value))} y2={percent(yOf(value))} />,
          <text x="-6" y={percent(yOf(value))} dy="0.35em" text-anchor="end">
            {text}
          </text>,
        ])}
        {labelMonths(months).map(({ at, label: text }) => [
          <line x1={percent(xOf(at))} x2={percent(xOf(at))} y1="0" y2="103%" />,
          <text x={percent(xOf(at))} y="100%" dy="1.5em" text-anchor="middle">
            {text}
          </text>,
        ])}
        <svg viewBox="0 0 1 1" preserveAspectRatio="none">
          {draw('second', lines[1])}
          {draw('first', lines[0])}
        </svg>
        {months.map((month, at) => (
          <rect x={percent(at / months.length)} width={percent(1 / months.length)} height="100%">
            <title>{`${month}: ${describe(at)}`}</title>
          </rect>
        ))}
      </svg>
      <figcaption>
        <span class="first">{lines[0].name}</span> <span class="second">{lines[1].name}</span>
      </figcaption>
    </figure>
  );
}
