import { expect, it } from 'vitest';
import { unmatchedPaths } from '../../server/src/workspace/unmatched';
import { POLICY } from '../support/samples';
import { ROOT, snapshotOf } from '../support/workspace';

it('names the entries of include and policies that match no file', () => {
  const snapshot = snapshotOf({
    '.carveout.yaml': 'version: 1\ninclude: [apps/**, aps/**]\npolicies: [apps, polices]\n',
    'apps/policy.yaml': POLICY,
  });
  expect(unmatchedPaths(snapshot, [ROOT]).map(({ message }) => message)).toEqual([
    '"aps/**" under include matches no manifest. Correct or remove it.',
    '"polices" under policies matches no manifest. Correct or remove it.',
  ]);
});
