import type { Provider } from '../provider';
import { complete } from './complete';
import { hover } from './hover';

export const udsFeatures: Provider = { complete, hover };
