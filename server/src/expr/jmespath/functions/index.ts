import { atFirstUse } from '../../../model/memo';
import { isUnknown, Unknown } from '../../../model/unknown';
import type { Value } from '../../../model/value';
import { arithmeticFunctions } from './arithmetic';
import { decodeCertificate } from './certificates';
import { collectionFunctions } from './collections';
import { fail, type Argument, type FunctionTable } from './signature';
import { stringFunctions } from './strings';

function unknowable(names: string, why: string, cause: Unknown['cause']): FunctionTable {
  return Object.fromEntries(
    names.split(' ').map((name) => [name, () => new Unknown(`${name}() ${why}`, cause)]),
  );
}

const functions = atFirstUse((): FunctionTable => ({
  ...collectionFunctions(),
  ...stringFunctions(),
  ...arithmeticFunctions(),
  x509_decode: (_, [pem]) =>
    typeof pem === 'string'
      ? decodeCertificate(pem)
      : isUnknown(pem)
        ? pem.opaque
        : fail('x509_decode() takes a string'),
  ...unknowable('time_now time_now_utc time_since', 'depends on the time of the request', 'outside'),
  ...unknowable('random', 'gives another value each time', 'outside'),
  ...unknowable('is_external_url', "depends on the cluster's DNS", 'outside'),
  ...unknowable(
    'time_add time_parse time_to_cron time_utc time_diff time_before time_after time_between time_truncate',
    'is a function that Carveout does not compute',
    'unsupported',
  ),
}));

/** Every function that Kyverno has. */
export function functionNames(): string[] {
  return Object.keys(functions());
}

export function callFunction(name: string, args: readonly Argument[]): Value {
  const run = Object.hasOwn(functions(), name) ? functions()[name] : undefined;
  return run ? run(name, args) : fail(`Kyverno has no function ${name}()`);
}
