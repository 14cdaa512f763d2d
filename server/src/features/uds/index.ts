import type { Provider } from '../provider';

export const udsFeatures: Provider = {};
