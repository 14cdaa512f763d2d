import { recordOf, type ExceptionRecord } from '../../analysis/lifetimes/record';
import { readExceptions } from '../../plugin/engines';
import type { Exception } from '../../model/exception';
import { perObject } from '../../model/memo';
import type { Node } from '../../model/node';
import type { RuleContext } from '../rule';
import { isWhole } from '../whole';

export interface Recorded extends ExceptionRecord {
  readonly exception: Exception;
}

/** As far as every path through a template agrees, so that what one branch supplies is not called missing. */
export const recordsIn = perObject(({ file, cluster }: RuleContext): readonly Recorded[] =>
  file.roots
    .flatMap((root) => root.read(readWholeExceptions))
    .map((exception) => ({ exception, ...recordOf(exception, cluster) })),
);

function readWholeExceptions(root: Node): readonly Exception[] {
  const exceptions = root.read(readExceptions);
  return exceptions.length > 0 && isWhole(root) ? exceptions : [];
}
