import type { Provider } from '../provider';

export const kyvernoFeatures: Provider = {};
