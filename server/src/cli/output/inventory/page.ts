import { createHash } from 'node:crypto';
import { ENTRY_TYPES } from '../../../analysis/inventory/entry';
import { count, listOf } from '../../../model/wording';
import { element, type Markup } from './markup';
import { SCRIPT } from './page-script';
import { STYLE } from './page-style';
import { expiryNoteOf, placeOf, type Row } from './rows';
import { periodOf, timeline } from './timeline';

const COLUMNS = ['Name', 'Type', 'Reach', 'Waives', 'Needed by', 'Reason', 'Owner', 'Expires'];
const MOST_SHOWN = 4;

/** One page that needs nothing else, and may load nothing else. */
export function inventoryAsHtml(rows: readonly Row[], today: string): string {
  const own = rows.filter((row) => !row.default);
  const head = element(
    'head',
    {},
    element('meta', { charset: 'utf-8' }),
    element('meta', {
      'http-equiv': 'Content-Security-Policy',
      content: `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}`,
    }),
    element('meta', { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
    element('title', {}, 'Ways around policy'),
    element('style', {}, { html: STYLE }),
  );
  const main = element(
    'main',
    {},
    element('h1', {}, 'Ways around policy'),
    element('p', { class: 'quiet' }, summaryOf(own, today)),
    timeline(own, today),
    controls(rows.length - own.length),
    element('div', { class: 'scroll' }, table(rows, today)),
  );
  return `<!doctype html>\n${element('html', { lang: 'en' }, head, element('body', {}, main, element('script', {}, { html: SCRIPT }))).html}`;
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

function summaryOf(rows: readonly Row[], today: string): string {
  const amount = (test: (row: Row) => boolean): number => rows.filter(test).length;
  const facts = [
    `${amount(({ expiryState }) => expiryState === 'expired')} expired`,
    `${amount(({ expiryState }) => expiryState === 'soon')} expiring soon`,
    `${amount(({ owner }) => owner === null)} without an owner`,
  ];
  return `${count(rows.length, 'entry', 'entries')} on ${today}: ${listOf(facts)}.`;
}

function controls(defaults: number): Markup {
  return element(
    'div',
    { id: 'controls' },
    element('input', {
      id: 'search',
      type: 'search',
      placeholder: 'Search (press /)',
      'aria-label': 'Search',
    }),
    element(
      'label',
      {},
      element('input', { id: 'defaults', type: 'checkbox' }),
      ` Show ${count(defaults, 'default')}`,
    ),
    element('span', { id: 'status', role: 'status', class: 'quiet' }),
  );
}

function table(rows: readonly Row[], today: string): Markup {
  const headings = COLUMNS.map((title) =>
    element('th', { scope: 'col' }, element('button', { type: 'button' }, title)),
  );
  return element(
    'table',
    {},
    element('thead', {}, element('tr', {}, headings)),
    element(
      'tbody',
      {},
      rows.map((row) => [tableRow(row, today), '\n']),
    ),
  );
}

function tableRow(row: Row, today: string): Markup {
  const small = (text: string | null): Markup | null => (text ? element('small', {}, text) : null);
  return element(
    'tr',
    {
      'data-period': periodOf(row, today),
      'data-default': row.default ? '' : undefined,
      hidden: row.default ? '' : undefined,
    },
    element('th', { scope: 'row' }, row.name, small(homeOf(row)), small(placeOf(row))),
    element('td', {}, ENTRY_TYPES[row.type], small(row.default ? 'default' : null)),
    element('td', {}, row.scope),
    element('td', {}, list(row.waives)),
    element(
      'td',
      { 'data-sort': row.neededBy.length },
      row.neededBy.length > 0 ? list(row.neededBy) : small('none known'),
    ),
    element('td', {}, row.reason, small(row.ticket)),
    element('td', {}, row.owner),
    element('td', { class: row.expiryState ?? undefined }, row.expires, small(expiryNoteOf(row))),
  );
}

function homeOf({ namespace, clusters }: Row): string {
  const where =
    clusters.length > 2
      ? count(clusters.length, 'cluster')
      : listOf(clusters.map((name) => `cluster ${name}`));
  return [namespace !== null && `namespace ${namespace}`, where].filter(Boolean).join(', ');
}

function list(items: readonly string[]): Markup[] {
  const bullets = (texts: readonly string[]): Markup =>
    element(
      'ul',
      {},
      texts.map((text) => element('li', {}, text)),
    );
  if (items.length <= MOST_SHOWN + 1) return [bullets(items)];
  const rest = items.slice(MOST_SHOWN);
  return [
    bullets(items.slice(0, MOST_SHOWN)),
    element('details', {}, element('summary', {}, `${rest.length} more`), bullets(rest)),
  ];
}
