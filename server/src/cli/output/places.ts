import { corePath } from '../../host/files';
import type { SourceFile } from '../../model/document';
import type { Location } from '../../model/finding';
import { perObject } from '../../model/memo';
import type { Node } from '../../model/node';
import { relativePath } from '../../model/paths';
import { linesOf } from '../../text/lines';

/** Lines and columns start at 1. */
interface Range {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** Spells places for output: files relative to the working folder. */
export class Places {
  private readonly folder = corePath('.');

  readonly fileOf = perObject(({ path }: SourceFile): string => relativePath(this.folder, path));

  rangeOf({ file, span }: Location): Range {
    const [start, end] = [linesOf(file).positionAt(span.start), linesOf(file).positionAt(span.end)];
    return {
      file: this.fileOf(file),
      line: start.line + 1,
      column: start.character + 1,
      endLine: end.line + 1,
      endColumn: end.character + 1,
    };
  }

  /** Where a node starts. */
  lineOf(node: Node): { readonly file: string; readonly line: number } {
    const { line } = linesOf(node.file).positionAt(node.span('entry').start);
    return { file: this.fileOf(node.file), line: line + 1 };
  }

  /** `app/pod.yaml:12` */
  describe(node: Node): string {
    const { file, line } = this.lineOf(node);
    return `${file}:${line}`;
  }
}
