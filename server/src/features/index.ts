import { celFeatures } from './cel';
import { conflictsFeatures } from './conflicts';
import { coverageFeatures } from './coverage';
import { installationFeatures } from './installation';
import { kyvernoFeatures } from './kyverno';
import { migrateFeatures } from './migrate';
import type { FileContext, Provider } from './provider';
import { psaFeatures } from './psa';
import { schemaFeatures } from './schemas';
import { suggestFeatures } from './suggest';
import { udsFeatures } from './uds';

const PROVIDERS: readonly Provider[] = [
  kyvernoFeatures,
  celFeatures,
  udsFeatures,
  psaFeatures,
  coverageFeatures,
  suggestFeatures,
  migrateFeatures,
  conflictsFeatures,
  installationFeatures,
  schemaFeatures,
];

/** The answers of all providers, in their order. */
export function askProviders<T>(
  { onFault }: FileContext,
  ask: (provider: Provider) => Iterable<T> | undefined,
): T[] {
  return PROVIDERS.flatMap((provider) => {
    try {
      return [...(ask(provider) ?? [])];
    } catch (error) {
      if (!onFault) throw error;
      onFault(error);
      return [];
    }
  });
}
