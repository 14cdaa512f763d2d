import { sameText } from '../../../expr/shape';
import type { Cluster } from '../../../model/cluster';
import type { Exception, MatchStep } from '../../../model/exception';
import { display, Unknown } from '../../../model/unknown';
import { installationOf, kyvernoHas } from '.';

const NO_NAMESPACE = new Unknown('it depends on the namespace that the exception is applied to');

/** Why Kyverno does not, or may not, load a legacy or CEL exception. Undefined when it does. */
export function whyNotLoaded(exception: Exception, cluster: Cluster): MatchStep | undefined {
  if (cluster.settings.asWritten) return undefined;
  const { exceptionsEnabled, exceptionNamespace } = installationOf(cluster);
  if (!exceptionsEnabled.value) {
    return {
      field: 'in-force',
      node: exception.node.at('kind'),
      result: false,
      text: 'Policy exceptions are switched off in Kyverno.',
    };
  }
  const watched = exceptionNamespace?.value ?? '*';
  const anywhere =
    exception.form === 'kyverno-cel' &&
    (watched === '' || !kyvernoHas(cluster, 'celHonoursExceptionNamespace'));
  if (watched === '*' || anywhere) return undefined;
  const { namespace } = exception;
  const result = namespace === undefined ? NO_NAMESPACE : sameText(namespace, watched);
  if (result === true) return undefined;
  const place = namespace === undefined ? 'names no namespace' : `is in ${display(namespace)}`;
  const text = `Kyverno loads exceptions only from namespace ${display(watched)}, and this one ${place}.`;
  return { field: 'in-force', node: exception.node.at('metadata', 'namespace'), result, text };
}
