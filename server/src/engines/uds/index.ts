import { NO_DECISION } from '../../model/decision';
import type { Engine } from '../engine';

export const uds: Engine = {
  id: 'uds',
  title: 'UDS Core',
  mentions: /uds/,
  owns: () => false,
  readExceptions: () => [],
  inUse: () => false,
  assumptions: () => [],
  judges: () => false,
  mutate: ({ object }) => ({ object, trace: [] }),
  validate: () => NO_DECISION,
  examine: () => ({ relevant: false, matched: false, near: false, steps: [], policies: [], containers: [] }),
  reach: () => '',
  topics: () => [],
};
