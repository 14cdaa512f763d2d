import type { Provider } from '../provider';

export const psaFeatures: Provider = {};
