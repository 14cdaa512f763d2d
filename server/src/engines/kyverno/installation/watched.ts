import { sameText } from '../../../expr/shape';
import type { Cluster } from '../../../model/cluster';
import type { Exception, MatchStep } from '../../../model/exception';
import { or, type Truth } from '../../../model/truth';
import { display, Unknown } from '../../../model/unknown';
import { installationOf, kyvernoHas } from '.';

const NO_NAMESPACE = new Unknown('it depends on the namespace that the exception is applied to');

/** Why Kyverno does not, or may not, load a legacy or CEL exception. Undefined when it does. */
export function whyNotLoaded(exception: Exception, cluster: Cluster): MatchStep | undefined {
  if (cluster.settings.asWritten) return undefined;
  const { exceptionsEnabled, exceptionNamespace } = installationOf(cluster);
  const enabled = exceptionsEnabled.value;
  const switchedOff = (result: Truth, text: string): MatchStep => ({
    field: 'in-force',
    node: exception.node.at('kind'),
    result,
    text,
  });
  if (enabled === false) return switchedOff(false, 'Policy exceptions are switched off in Kyverno.');
  const doubt =
    enabled === true
      ? undefined
      : switchedOff(enabled, `Policy exceptions may be switched off in Kyverno: ${enabled.reason}.`);
  const watched = exceptionNamespace?.value ?? '*';
  const anywhere =
    exception.form === 'kyverno-cel' &&
    (watched === '' || !kyvernoHas(cluster, 'celHonoursExceptionNamespace'));
  if (watched === '*' || anywhere) return doubt;
  if (watched === '')
    return switchedOff(false, 'Kyverno is given no namespace for exceptions, so it loads none of this kind.');
  const { namespace } = exception;
  const result = or(
    sameText(watched, '*'),
    namespace === undefined ? NO_NAMESPACE : sameText(namespace, watched),
  );
  if (result === true) return doubt;
  const place = namespace === undefined ? 'names no namespace' : `is in ${display(namespace)}`;
  const text = `Kyverno loads exceptions only from namespace ${display(watched)}, and this one ${place}.`;
  return { field: 'in-force', node: exception.node.at('metadata', 'namespace'), result, text };
}
