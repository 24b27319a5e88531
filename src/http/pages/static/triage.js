// Adds keys and "select all" for those who are signed in. Every form works without this file.
const rows = [...document.querySelectorAll('input.pick')];
const form = document.querySelector('form.for-rows');
const all = Object.assign(document.createElement('input'), { type: 'checkbox', ariaLabel: 'Select all' });

function showCount() {
  const count = rows.filter((row) => row.checked).length;
  all.checked = count === rows.length;
  all.indeterminate = count > 0 && !all.checked;
  form.querySelector('.checked-count').textContent = `${count} of ${rows.length} checked`;
}

if (form && rows.length > 0) {
  const area = Object.assign(document.createElement('label'), { className: 'pick-area' });
  area.append(all);
  form.prepend(area);
  all.addEventListener('change', () => {
    for (const row of rows) row.checked = all.checked;
  });
  document.addEventListener('change', showCount);
  showCount();
  // The first checked row makes the form stick, which may be over the row if the page was scrolled by hand.
  for (const row of rows)
    row.addEventListener('change', () => {
      if (row.getBoundingClientRect().top < form.getBoundingClientRect().bottom)
        row.scrollIntoView({ block: 'nearest' });
    });
}

const currentRow = () => rows.findIndex((row) => row.closest('tr, li').contains(document.activeElement));
const focus = (selector) => document.querySelector(selector)?.focus();

// No key writes by itself, so a slip of the hand changes nothing.
const KEYS = {
  j: () => rows[currentRow() + 1]?.focus(),
  k: () => rows[currentRow() - 1]?.focus(),
  x: () => rows[currentRow()]?.click(),
  a: () => all.isConnected && all.click(),
  s: () => focus('#set-state'),
  d: () => focus('#set-delegate'),
  u: () => focus('form.undo button'),
  '/': () => focus('input[type=search]'),
};

document.addEventListener('keydown', (event) => {
  const isTyping = event.target.matches('input:not([type=checkbox]), select, textarea');
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
