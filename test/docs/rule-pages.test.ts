import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { RULES } from '../../server/src/rules';
import { isLoud } from '../support/check';
import { findingsIn, indexPage, outputOf, PAGES, readPage, RULES_WITH_EXAMPLE } from './rule-page';

describe.each(RULES_WITH_EXAMPLE)('%s', (id) => {
  it('flags its example, with the output shown', () => {
    const { flagged, output } = readPage(id);
    expect(outputOf(id, flagged)).not.toBe('');
    expect(output, 'run `npm run docs`').toBe(outputOf(id, flagged));
  });

  it('is quiet on the fixed example', () => {
    const findings = findingsIn(readPage(id).fixed).filter(
      (finding) => finding.rule === id || isLoud(finding),
    );
    expect(findings.map(({ rule, message }) => `${rule}: ${message}`)).toEqual([]);
  });
});

describe('the index of rules', () => {
  it('has one page for each rule', () => {
    const pages = readdirSync(PAGES).filter((name) => name !== 'README.md');
    expect(pages.sort()).toEqual(RULES.map(({ id }) => `${id}.md`).sort());
  });

  it('is current', () => {
    expect(readFileSync(`${PAGES}/README.md`, 'utf8'), 'run `npm run docs`').toBe(indexPage(RULES));
  });
});
