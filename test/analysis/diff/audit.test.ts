import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Change } from '../../../server/src/analysis/diff/change';
import { headlineOf } from '../../../server/src/cli/output/diff';
import { carveoutJson, folderWith } from '../../support/cli';
import { AGENT_EXCEPTION, POLICY } from '../../support/samples';

const CASES = join(__dirname, '../../cases/diffs');
const AUDIT = POLICY.replace('Enforce', 'Audit');

function compared(before: string[], after: string[], ...flags: string[]) {
  const cwd = folderWith({ 'before/all.yaml': before.join('---\n'), 'after/all.yaml': after.join('---\n') });
  const { status, json } = carveoutJson(['diff', 'before', 'after', ...flags], { cwd });
  return { status, ...json };
}

describe('under a policy that only audits', () => {
  it('a new exception is a widening that changes no verdict, unless Audit is ignored', () => {
    expect(compared([AUDIT], [AUDIT, AGENT_EXCEPTION])).toMatchObject({
      status: 1,
      change: 'widened',
      workloads: [],
      changes: [
        {
          summary: expect.stringContaining('No longer reported, and exempt once the policy enforces'),
          request: { verified: false, text: expect.stringContaining('no longer reported') },
        },
      ],
    });
    expect(compared([AUDIT], [AUDIT, AGENT_EXCEPTION], '--ignore-audit')).toMatchObject({
      status: 0,
      change: 'same',
    });
  });

  it('the last line does not say that more is admitted', () => {
    const change = { opens: 'yes', closes: 'no', isAuditOnly: true } as Change;
    expect(headlineOf([change])).toBe('Widened: more is exempt from a policy that only audits.');
    expect(headlineOf([change, { ...change, isAuditOnly: false }])).toContain('more requests are admitted');
  });

  it('removing an exception, or starting to enforce, widens nothing', () => {
    expect(compared([AUDIT, AGENT_EXCEPTION], [AUDIT]).change).toBe('same');
    expect(compared([AUDIT, AGENT_EXCEPTION], [POLICY, AGENT_EXCEPTION]).change).toBe('narrowed');
  });

  it('going back to Audit is a widening, also where Audit is ignored', () => {
    expect(compared([POLICY], [AUDIT], '--ignore-audit').change).toBe('widened');
  });
});

describe.each(readdirSync(CASES))('the recorded diff %s', (name) => {
  it('gives the answer that is expected', () => {
    const cwd = join(CASES, name);
    const { diffNot } = JSON.parse(readFileSync(join(cwd, 'expect.json'), 'utf8'));
    expect(carveoutJson(['diff', 'before', 'after'], { cwd }).json.change).not.toBe(diffNot ?? 'same');
  });
});
