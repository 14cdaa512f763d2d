import type { Rule } from '../rule';
import { expired } from './lifetime-expired';
import { expiresSoon } from './lifetime-expires-soon';
import { missingRecord } from './lifetime-missing-record';
import { tooLong } from './lifetime-too-long';
import { unreadable } from './lifetime-unreadable';

export const lifetimesRules: readonly Rule[] = [expired, expiresSoon, missingRecord, tooLong, unreadable];
