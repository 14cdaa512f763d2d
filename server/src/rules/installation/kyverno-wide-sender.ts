import {
  matchesSender,
  SENDER_KEYS,
  SENDER_SORTS,
  sendersOf,
  type SenderPattern,
} from '../../engines/kyverno/installation/senders';
import { senderNamed } from '../../engines/requests/chain';
import { controllerUsername, POD_OWNERS } from '../../engines/requests/kinds';
import type { Cluster } from '../../model/cluster';
import { Unknown } from '../../model/unknown';
import { listOf } from '../../model/wording';
import type { Rule } from '../rule';
import { offer, ownEntries, removal, sourcesIn } from './strings';

export const wideSender: Rule = {
  id: 'kyverno-wide-sender',
  severity: 'warning',
  summary:
    'An excluded user or group covers everyone, every service account, or the controllers that create Pods',
  *check(context) {
    for (const source of sourcesIn(context)) {
      const entries = ownEntries(SENDER_SORTS.flatMap((by) => sendersOf(source, by) ?? []));
      const forced = entries.filter(({ value }) => value.forced).map(({ value }) => value);
      for (const entry of entries.filter(({ value }) => !value.forced)) {
        const covered = whomItCovers(entry.value, forced, context.cluster);
        if (covered === undefined) continue;
        yield {
          at: entry.at,
          message: `"${entry.text}" in ${SENDER_KEYS[entry.value.by]} lets ${covered} skip every policy. Exclude one account, or write a PolicyException.`,
          fixes: offer(`Remove ${entry.text}`, removal(entry)),
        };
      }
    }
  },
};

function whomItCovers(
  pattern: SenderPattern,
  forced: readonly SenderPattern[],
  cluster: Cluster,
): string | undefined {
  const covers = (username: string): boolean =>
    matchesSender(pattern, senderNamed(username), cluster) === true &&
    forced.every((each) => matchesSender(each, senderNamed(username), cluster) === false);
  if (matchesSender(pattern, new Unknown('anyone'), cluster) === true)
    return forced.length > 0 ? 'nearly everyone' : 'everyone';
  if (covers('system:serviceaccount:any-namespace:any-name'))
    return 'every service account, and so the Pods of every workload,';
  const owners = POD_OWNERS.filter(
    ({ creates }) => creates?.kind === 'Pod' && covers(controllerUsername(creates.controller)),
  );
  return owners.length > 0 ? `the Pods of every ${listOf(owners.map(({ kind }) => kind))}` : undefined;
}
