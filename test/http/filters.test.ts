import { joinControls, splitControls } from '../../src/http/pages/controls.ts';
import { toggleFilter } from '../../src/http/pages/filters.ts';

test.each([
  ['', 'is:patch', false],
  ['leak is:patch port', 'leak port', true],
  ['leak AND is:patch', 'leak', true],
  ['is:patch AND leak', 'leak', true],
  ['leak is:reply is:open', 'leak is:open is:patch', false],
  ['leak OR is:patch', '(leak OR is:patch) is:patch', false],
  ['(leak OR race)', '(leak OR race) is:patch', false],
  ['"a is:patch b"', '"a is:patch b" is:patch', false],
  ['NOT is:reply', 'NOT is:reply is:patch', false],
])('the filter for patches turns %j into %j', (typed, q, isOn) => {
  expect(toggleFilter(typed, 'is:patch')).toEqual({ q, isOn });
});

test.each([
  ['leak from:"Ada L" file:^lib/ after:2020', 'leak', { person: 'Ada L', path: '^lib/', after: '2020' }],
  ['person:ada@example.org state:new', '', { person: 'ada@example.org', state: 'new' }],
  ['leak OR file:lib/', 'leak OR file:lib/', {}],
  ['-file:lib/ from:(a OR b)', '-file:lib/ from:(a OR b)', {}],
])('the form holds %j as %j and %j', (q, rest, values) => {
  expect(splitControls(q)).toEqual({ rest, values });
  expect(joinControls(rest, values)).toBe(q);
});
