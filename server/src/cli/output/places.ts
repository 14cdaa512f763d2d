import { corePath } from '../../host/files';
import type { SourceFile } from '../../model/document';
import type { Location } from '../../model/finding';
import type { Node } from '../../model/node';
import { relativePath } from '../../model/paths';
import { Lines } from '../../text/lines';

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
  private readonly lines = new Map<SourceFile, Lines>();

  fileOf({ path }: SourceFile): string {
    return relativePath(this.folder, path);
  }

  linesOf(file: SourceFile): Lines {
    let lines = this.lines.get(file);
    if (!lines) this.lines.set(file, (lines = new Lines(file.text)));
    return lines;
  }

  rangeOf({ file, span }: Location): Range {
    const [start, end] = [this.linesOf(file).positionAt(span.start), this.linesOf(file).positionAt(span.end)];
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
    const { line } = this.linesOf(node.file).positionAt(node.span('entry').start);
    return { file: this.fileOf(node.file), line: line + 1 };
  }

  /** `app/pod.yaml:12` */
  describe(node: Node): string {
    const { file, line } = this.lineOf(node);
    return `${file}:${line}`;
  }
}
