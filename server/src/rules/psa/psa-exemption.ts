import { readEntries } from '../../engines/psa/config/sources';
import { reach } from '../../engines/psa/reach';
import type { Rule } from '../rule';
import { removeEntry } from './fixes';

export const psaExemption: Rule = {
  id: 'psa-exemption',
  severity: 'info',
  summary: 'Says what a Pod Security exemption lets through.',
  *check({ written }) {
    for (const entry of written(readEntries)) {
      if (entry.node.string !== undefined)
        yield { at: entry.node, message: reach(entry), fixes: [removeEntry(entry)] };
    }
  },
};
