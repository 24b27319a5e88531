import { applyControls, readControls } from '../../src/http/pages/controls.ts';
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
  [
    'leak from:"Ada L" file:^lib/ after:2020',
    { person: 'Ada L', role: 'from', path: '^lib/', after: '2020' },
  ],
  ['person:ada@example.org state:new', { person: 'ada@example.org', role: 'involves', state: 'new' }],
  ['leak OR file:lib/', { role: 'involves' }],
  ['-file:lib/ from:(a OR b)', { role: 'involves' }],
])('the form holds %j as %j', (q, values) => {
  expect(readControls(q)).toEqual(values);
  expect(applyControls(q, q, values)).toBe(q);
});

test.each([
  ['a word just typed stays', 'leak race', 'leak', { path: 'lib/' }, 'leak race file:lib/'],
  [
    'a filter that is typed over stays so',
    'from:grace',
    'from:ada',
    { person: 'ada', role: 'from' },
    'from:grace',
  ],
  ['a filter can be emptied', 'leak from:ada', 'leak from:ada', { person: '', role: 'from' }, 'leak'],
  ['the role can change', 'from:ada', 'from:ada', { person: 'ada', role: 'reviewed-by' }, 'reviewed-by:ada'],
  [
    'an address can be the sender',
    '',
    '',
    { person: 'ada@example.org', role: 'from' },
    'from:ada@example.org',
  ],
  ['a part of an address is words', '', '', { person: '@example.org' }, 'involves:@example.org'],
])('%s', (_, typed, shown, values, q) => {
  expect(applyControls(typed, shown, values)).toBe(q);
});
