import { asText, get, type Path, type Value } from '../../../model/value';
import { display } from '../../../model/unknown';
import type { Request } from '../../../model/workload';
import type { Failure } from '../outcome';
import type { MetCondition } from './conditions';
import { failureAt, shown } from './places';
import { hasVariables, variablesIn } from './variables';

const STEPS = String.raw`((?:\.(?:\w+\b(?!\()|"[^"\\]*"))*)`;
const OF_CONTAINERS = new RegExp(String.raw`ontainers\]?\[\*?\]${STEPS}`);
const OF_ELEMENT = new RegExp(String.raw`\belement\b${STEPS}`);
const OF_OBJECT = new RegExp(String.raw`\brequest\.object\b${STEPS}`);

/**
 * The failure of a `deny`, placed at the field that its last condition reads. One that reads the containers as a
 * whole gets no path, and as `field` the part below a container, until the containers are told apart.
 */
export function denialOf(request: Request, met: readonly MetCondition[], element: Path | undefined, message: string): Failure {
  const last = met.findLast(({ condition }) => hasVariables(condition));
  if (!last) return element ? failureAt(request, element, undefined, message || 'The rule denies it.') : { reason: message || 'The rule denies it.' };
  const side = hasVariables(get(last.condition, 'key')) ? 'key' : 'value';
  const reason = message || `The rule denies it: ${shown(last.key)} ${display(asText(get(last.condition, 'operator')) ?? '')} ${shown(last.value)}.`;
  const expression = expressionOf(get(last.condition, side));
  const value = last[side];
  if (element) return failureAt(request, [...element, ...(stepsAfter(OF_ELEMENT, expression) ?? [])], value, reason);
  const readsContainers = met.some(({ condition }) => /ontainers/.test(expressionOf(get(condition, 'key'))));
  const path = readsContainers || /ontainers/.test(expression) ? undefined : stepsAfter(OF_OBJECT, expression);
  return path ? failureAt(request, path, value, reason) : { field: stepsAfter(OF_CONTAINERS, expression)?.join('.') || undefined, value, reason };
}

function expressionOf(operand: Value | undefined): string {
  return typeof operand === 'string' ? (variablesIn(operand)[0]?.expression ?? '') : '';
}

function stepsAfter(start: RegExp, expression: string): string[] | undefined {
  const steps = start.exec(expression)?.[1];
  return steps === undefined ? undefined : (steps.match(/\w+|"[^"]*"/g) ?? []).map((step) => step.replaceAll('"', ''));
}
