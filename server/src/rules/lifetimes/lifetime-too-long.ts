import { dayAfter } from '../../analysis/lifetimes/dates';
import { daysLeft, type Expiry } from '../../analysis/lifetimes/expiry';
import type { Edit } from '../../model/finding';
import { Node } from '../../model/node';
import { display, isUnknown } from '../../model/unknown';
import { count, quote } from '../../model/wording';
import type { Rule } from '../rule';
import { recordsIn } from './records';

export const tooLong: Rule = {
  id: 'lifetime-too-long',
  severity: 'warning',
  summary: 'An exception lasts longer than the team allows',
  *check(context) {
    const { today, annotations } = context.cluster.settings;
    const most = annotations.maxLifetimeDays;
    if (most === undefined) return;
    for (const { expires, expiries } of recordsIn(context)) {
      const left = Math.min(...expiries.map((expiry) => daysLeft(expiry, today) ?? Infinity));
      const shortest = expiries.find((expiry) => daysLeft(expiry, today) === left) ?? expires;
      if (
        !shortest ||
        daysLeft(shortest, today) === undefined ||
        left <= most ||
        expiries.some(({ value }) => isUnknown(value))
      )
        continue;
      const last = dayAfter(today, most);
      const span = Number.isFinite(left)
        ? `leaves this exception ${count(Math.ceil(left), 'day')}`
        : 'gives this exception no end';
      yield {
        at: shortest.at,
        message: `${quote(display(shortest.value))} ${span}, and annotations.maxLifetimeDays allows ${most}. End it by ${last}.`,
        fixes: [{ title: `End it on ${last}`, safe: false, edits: endingOn(shortest, last) }],
      };
    }
  },
};

function endingOn({ at, source }: Expiry, day: string): Edit[] {
  if (at instanceof Node) return [{ op: 'set', at, value: source === 'field' ? `${day}T00:00:00Z` : day }];
  return 'span' in at ? [{ op: 'replace-text', at, text: day }] : [];
}
