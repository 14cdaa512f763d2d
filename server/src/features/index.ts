import { coverageFeatures } from './coverage';
import type { FileContext, Provider } from './provider';
import { ruleIdFeatures } from './rule-ids';
import { schemaFeatures } from './schemas';
import { suggestFeatures } from './suggest';

const SHARED: readonly Provider[] = [coverageFeatures, suggestFeatures, ruleIdFeatures, schemaFeatures];
const registered: Provider[] = [];

/** An engine's providers are asked before the shared ones, so its answer wins where only one is shown. */
export function registerProviders(providers: readonly Provider[]): void {
  registered.push(...providers);
}

/** The answers of all providers, in their order. */
export function askProviders<T>(
  { onFault }: FileContext,
  ask: (provider: Provider) => Iterable<T> | undefined,
): T[] {
  let answers: T[] = [];
  for (const provider of registered.concat(SHARED)) {
    try {
      const own = ask(provider);
      if (own) answers = [...answers, ...own];
    } catch (error) {
      if (!onFault) throw error;
      onFault(error);
    }
  }
  return answers;
}
