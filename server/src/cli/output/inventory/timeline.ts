import { groupBy } from '../../../model/collections';
import { count } from '../../../model/wording';
import { element, type Markup } from './markup';
import type { Row } from './rows';

const MONTHS_AHEAD = 12;
const MONTH_NAMES = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

/** `expired`, a month of the coming year as `YYYY-MM`, `later` or `none`. */
export function periodOf({ expires, expiryState }: Row, today: string): string {
  if (expires === null || expiryState === null) return 'none';
  if (expiryState === 'expired') return 'expired';
  return monthsFrom(today).find((month) => expires.startsWith(month)) ?? 'later';
}

function monthsFrom(today: string): string[] {
  const first = Number(today.slice(0, 4)) * 12 + Number(today.slice(5, 7)) - 1;
  return Array.from(
    { length: MONTHS_AHEAD },
    (_, step) => `${Math.floor((first + step) / 12)}-${String(((first + step) % 12) + 1).padStart(2, '0')}`,
  );
}

/** A bar for each period, which narrows the table to it. */
export function timeline(rows: readonly Row[], today: string): Markup {
  const byPeriod = groupBy(rows, (row) => periodOf(row, today));
  const periods = [
    { id: 'expired', label: 'Expired' },
    ...monthsFrom(today).map((id) => ({
      id,
      label: `${MONTH_NAMES[Number(id.slice(5)) - 1]} ${id.slice(0, 4)}`,
    })),
    { id: 'later', label: 'Later' },
    { id: 'none', label: 'No date' },
  ].map((period) => ({ ...period, rows: byPeriod.get(period.id) ?? [] }));
  // Most entries have no date, so they get a number and no bar, which would flatten the others.
  const tallest = Math.max(1, ...periods.slice(0, -1).map((period) => period.rows.length));
  const bars = periods.map(({ id, label, rows: { length } }) =>
    element(
      'button',
      {
        type: 'button',
        'data-period': id,
        'aria-pressed': 'false',
        'aria-label': `${label}: ${count(length, 'entry', 'entries')}`,
        disabled: length === 0 ? '' : undefined,
      },
      element('b', {}, length > 0 && String(length)),
      element('i', { 'data-share': (id === 'none' ? 0 : length / tallest).toFixed(3) }),
      element('span', {}, label),
    ),
  );
  return element(
    'section',
    { 'aria-labelledby': 'expiries' },
    element('h2', { id: 'expiries' }, 'Expiries'),
    element('div', { id: 'timeline' }, bars),
  );
}
