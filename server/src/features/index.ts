import { celFeatures } from './cel';
import { conflictsFeatures } from './conflicts';
import { coverageFeatures } from './coverage';
import { installationFeatures } from './installation';
import { kyvernoFeatures } from './kyverno';
import { migrateFeatures } from './migrate';
import type { Provider } from './provider';
import { psaFeatures } from './psa';
import { reviewFeatures } from './review';
import { schemaFeatures } from './schemas';
import { suggestFeatures } from './suggest';
import { udsFeatures } from './uds';

export const PROVIDERS: readonly Provider[] = [
  kyvernoFeatures,
  celFeatures,
  udsFeatures,
  psaFeatures,
  suggestFeatures,
  migrateFeatures,
  conflictsFeatures,
  installationFeatures,
  reviewFeatures,
  coverageFeatures,
  schemaFeatures,
];
