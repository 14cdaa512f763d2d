import { NO_DECISION } from '../../model/decision';
import type { Engine } from '../engine';

export const psa: Engine = {
  id: 'psa',
  title: 'Pod Security Admission',
  mentions: /psa/,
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
