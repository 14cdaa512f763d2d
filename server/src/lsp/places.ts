import type { Range } from 'vscode-languageserver';
import type { SourceFile } from '../model/document';
import type { Location, Target } from '../model/finding';
import { locate } from '../rules/locate';
import { Lines } from '../text/lines';
import type { Place } from './protocol';
import type { Workspace } from './workspace';

/** Turns offsets into the protocol's positions and back. */
export class Places {
  private readonly lines = new WeakMap<SourceFile, Lines>();

  constructor(private readonly workspace: Workspace) {}

  linesOf(file: SourceFile): Lines {
    const lines = this.lines.get(file) ?? new Lines(file.text);
    this.lines.set(file, lines);
    return lines;
  }

  rangeOf({ file, span }: Location): Range {
    const lines = this.linesOf(file);
    return { start: lines.positionAt(span.start), end: lines.positionAt(span.end) };
  }

  readonly placeOf = (target: Target): Place | undefined => {
    const location = locate(target);
    const uri = this.workspace.uriOf(location.file.path);
    return uri === undefined ? undefined : { uri, range: this.rangeOf(location) };
  };

  placesOf(targets: Iterable<Target>): Place[] {
    return [...targets].flatMap((target) => this.placeOf(target) ?? []);
  }
}
