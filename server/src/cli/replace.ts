import { corePath, readSourceIfAny } from '../host/files';
import { parseStored, storedFormatOf, type StoredFormat } from '../workspace/stored';
import { UsageError } from './exit';

/** A slip in the arguments must not cost a file, nor an old release undo what a newer one wrote. */
export function refuseToReplace(path: string, format: StoredFormat): void {
  const source = readSourceIfAny(corePath(path));
  if (!source || source.text.trim() === '') return;
  const found = storedFormatOf(source.text);
  if (found === format) {
    if (isJson(source.text)) parseStored(source, format);
  } else {
    throw new UsageError(
      `Will not replace ${path}, which holds ${found ? `a saved ${found}` : 'something else'}. Name another file.`,
    );
  }
}

/** One that a merge has broken may be written again. */
function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
