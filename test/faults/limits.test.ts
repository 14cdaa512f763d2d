import { expect, it } from 'vitest';
import { carveoutJson, folderWith } from '../support/cli';
import { podWithHostPaths, POLICY } from '../support/samples';
import { OUTSIZED } from './outsized';

const HEALTHY = { 'policy.yaml': POLICY, 'healthy.yaml': podWithHostPaths('healthy', 'shop', '/etc') };

it.each(Object.entries(OUTSIZED))(
  '%s leaves the other files checked, in a heap of 512 MB',
  (_, [limit, files]) => {
    const cwd = folderWith({ ...HEALTHY, ...files() });
    const { findings } = carveoutJson(['check'], { cwd, nodeFlags: ['--max-old-space-size=512'] }).json;
    const said = (rules: RegExp) =>
      findings.filter(({ rule }: any) => rules.test(rule)).map(({ message }: any) => message);
    expect(findings).toContainEqual(
      expect.objectContaining({ file: 'healthy.yaml', rule: 'workload-blocked' }),
    );
    expect(said(/internal-error/)).toEqual([]);
    expect(said(/-limit$|slow-pattern/).slice(0, 1)).toEqual(limit ? [expect.stringMatching(limit)] : []);
  },
);
