import { unique } from '../../model/collections';
import type { Doc, SourceFile } from '../../model/document';
import { Node } from '../../model/node';
import { baseName, relativePath } from '../../model/paths';
import { Unknown } from '../../model/unknown';
import { get, isMap, withValue, type Value } from '../../model/value';
import type { ChartContext, TemplateReading } from '../../text/read';
import { MAY_HOLD_SHAPE } from '../../text/template/chart';
import { digestOf, sha256 } from '../digest';
import { typeOf } from '../objects/metadata';
import { nestedIn, objectsOf } from '../objects/roots';
import { bearsOnPolicy } from '../objects/steering';
import type { BuiltObject, Expansion } from '../source';
import { withoutChangedValues } from './changed-values';
import { templatesOf, type Chart } from './chart';
import { allInstalled, type Installed } from './dependencies';
import { actionsBehind, controlActions, readBy } from './hidden-inputs';
import type { Release } from './release';
import { bodyOf, NamedTemplates, namedTemplatesIn, type NamedTemplate } from './named-templates';

const CONDITIONAL = new Unknown('a condition in its template needs --render', 'template');
const CONDITIONAL_IN_PART = new Unknown(
  'a condition in its template needs Helm, which lacks a part of the release',
  'template',
);
const HOLDS_OBJECT = /^(kind|apiVersion):|^---/m;
const PRINTS_DATA = /\b(toYaml|toJson|tpl|Files)\b/;

/** One template of one chart of a release. */
export interface Template {
  readonly file: SourceFile;
  readonly part: Installed;
  readonly context: ChartContext;
  readonly read: () => TemplateReading;
}

/** A release's templates, read without Helm. */
export class ChartText {
  readonly templates: readonly Template[];
  private readonly named: NamedTemplates;
  private readonly called: ReadonlySet<NamedTemplate>;

  constructor(
    private readonly expansion: Expansion,
    private readonly top: Installed,
    private readonly release: Release,
  ) {
    const { inputs, unit } = expansion;
    const filesOf = ({ chart }: Installed): SourceFile[] =>
      templatesOf(chart).flatMap(
        (path) =>
          inputs.file(path) ??
          (inputs.problem(path) === undefined
            ? []
            : expansion.missPath(path, chart.foreignAt ?? chart.metadata)),
      );
    const parts = allInstalled(top).map((part) => ({ part, files: filesOf(part) }));
    this.named = new NamedTemplates(unique(parts.flatMap(({ files }) => files)));
    const bodies = (files: readonly SourceFile[]): string[] => files.filter(isPrinted).map(bodyOf);
    this.called = new Set(this.named.calledBy(bodies(this.named.files)));
    this.templates = parts.flatMap(({ part, files }) => {
      const own = bodies(files);
      const hasValues =
        release.name !== undefined ||
        part.chart.values !== undefined ||
        Object.keys(part.values ?? {}).some((key) => key !== 'global');
      const context: ChartContext = {
        root: part.chart.folder,
        chart: withValue(part.chart.metadata.value, ['name'], part.name),
        values: hasValues
          ? withoutChangedValues(part.values, [...own, ...this.named.calledBy(own).map(({ text }) => text)])
          : undefined,
        release: {
          name: typeof release.name === 'string' ? release.name : undefined,
          namespace: typeof release.namespace === 'string' ? release.namespace : undefined,
          title: unit.title,
        },
        isExact: !release.isAssumed,
      };
      if (!part.chart.foreignAt)
        for (const { path } of files) expansion.templates.set(path, expansion.templates.get(path) ?? context);
      return files.map((file) => ({ file, part, context, read: () => inputs.template(file.path, context) }));
    });
  }

  /** What the release installs, as far as the text shows. */
  objects(): BuiltObject[] {
    const unread: string[] = [];
    const objects = this.templates
      .filter((template) => this.isWorthReading(template))
      .flatMap((template) => {
        const { file, part } = template;
        const { docs, switchedOff, conditional, unreadActions } = template.read();
        const own = docs
          .filter((doc) => !switchedOff.has(doc))
          .flatMap((doc) => this.objectsIn(template, doc, conditional.has(doc)));
        const prints = isPrinted(file)
          ? [
              ...unreadActions.filter((action) => this.mayPrintObjects(action)),
              ...this.callsThatPrintObjects(file),
            ]
          : [];
        if (prints.length > 0) unread.push(relativePath(this.top.chart.folder, file.path));
        this.noteHiddenInputs(template, own, prints);
        const { foreignAt } = part.chart;
        return foreignAt ? own.map((object) => ({ ...object, from: foreignAt, isForeign: true })) : own;
      });
    if (unread.length > 0) {
      const { at } = this.release;
      const name = `${unread.length > 1 ? `${unread.length} templates` : unread[0]} of chart ${this.top.name}`;
      const reason = `may print objects that only Helm can read`;
      this.expansion.miss({ name, at, reason, cause: 'template', digest: digestOf(unread) });
    }
    return [...objects, ...this.valuesInTemplates()];
  }

  /** Exceptions in the values that a named template hands to another release. */
  valuesInTemplates(): BuiltObject[] {
    return this.templates
      .filter(
        ({ file, part }) =>
          !part.chart.foreignAt && namedTemplatesIn(file).some(({ text }) => MAY_HOLD_SHAPE.test(text)),
      )
      .flatMap((template) =>
        template
          .read()
          .docs.filter((doc) => typeOf(doc.value).kind === '' && this.isCalled(template.file, doc))
          .flatMap((doc) => {
            const found = [doc, ...doc.variants].flatMap((each) => nestedIn(Node.root(each)));
            const byPlace = new Map(found.toReversed().map((node) => [node.span('entry').start, node]));
            return [...byPlace.values()].reverse().map((from) => ({ value: from.value ?? null, from }));
          }),
      );
  }

  private isWorthReading({ file, part }: Template): boolean {
    if (baseName(file.path) === 'NOTES.txt') return false;
    if (!isPrinted(file))
      return namedTemplatesIn(file).some((each) => this.called.has(each) && /^kind:/m.test(each.text));
    // A remote chart's definitions are large, and none bears on admission.
    return !part.chart.foreignAt || !holdsOnlyDefinitions(file.text);
  }

  private objectsIn({ file, part, context }: Template, doc: Doc, isConditional: boolean): BuiltObject[] {
    const isNamed = namedTemplatesIn(file).length > 0 && this.enclosing(file, doc) !== undefined;
    if (isNamed ? !this.isCalled(file, doc) : !isPrinted(file)) return [];
    const conditional = this.expansion.renderAwaits ? CONDITIONAL_IN_PART : CONDITIONAL;
    const mayBeAbsent =
      part.mayBeAbsent ?? (context.isExact && (isConditional || isNamed) ? conditional : undefined);
    return objectsOf(doc)
      .filter(({ value }) => isMap(value) && !(isNamed && typeOf(value).kind === '') && !isTestHook(value))
      .map((from) => ({ value: from.value ?? null, from, mayBeAbsent }));
  }

  private enclosing(file: SourceFile, doc: Doc): NamedTemplate | undefined {
    const { start } = doc.span([], 'entry');
    return namedTemplatesIn(file).find((each) => each.start < start && start < each.end);
  }

  private isCalled(file: SourceFile, doc: Doc): boolean {
    const named = this.enclosing(file, doc);
    return named !== undefined && this.called.has(named);
  }

  /** Many named templates only check the values, and print nothing. */
  private mayPrintObjects(action: string): boolean {
    if (!/^\{\{-?\s*(include|template)\s+"/.test(action)) return true;
    return this.named
      .calledBy([action])
      .some(({ text }) => HOLDS_OBJECT.test(text) || PRINTS_DATA.test(text));
  }

  /** A named template or a file may end one document and start another. */
  private callsThatPrintObjects(file: SourceFile): string[] {
    const calls = bodyOf(file).match(/^\{\{[^}]*\b(?:(?:include|template)\s|Files\.Get)[^}]*\}\}/gm) ?? [];
    const printsFile = (call: string): boolean =>
      call.includes('Files.Get') && !/indent|=|^\{\{-?\s*(if|with|range)\b/.test(call);
    return calls.filter(
      (call) => printsFile(call) || this.named.calledBy([call]).some(({ text }) => HOLDS_OBJECT.test(text)),
    );
  }

  private noteHiddenInputs(
    { file, part, context }: Template,
    objects: readonly BuiltObject[],
    prints: readonly string[],
  ): void {
    const steering = objects.filter(({ from }) => bearsOnPolicy(from));
    if (steering.length + prints.length === 0) return;
    const name = relativePath(this.top.chart.folder, file.path);
    const at = part.chart.foreignAt ?? steering[0]?.from ?? part.chart.metadata;
    this.expansion.hiddenInputs.push(() => {
      const holes = steering.flatMap(({ value }) => actionsBehind(value));
      const isDecided =
        context.isExact &&
        holes.length + prints.length === 0 &&
        !steering.some(({ mayBeAbsent }) => mayBeAbsent);
      const controls = isDecided ? [] : controlActions(file);
      const parts = readBy(
        [...holes, ...prints, ...controls],
        this.named,
        part.chart,
        context,
        this.expansion.inputs,
      );
      if (controls.length > 0) parts.set('its branches', sha256(controls.toSorted().join()));
      if (prints.length > 0) parts.set('what it prints', sha256(prints.join()));
      return { at, name: `${name} of chart ${this.top.name}`, parts, printsObjects: prints.length > 0 };
    });
  }
}

/** Helm installs what lies in `crds/` as it is written. */
export function definitionFiles(expansion: Expansion, { folder, files }: Chart): string[] {
  return files.filter(
    (path) =>
      path.startsWith(`${folder}/crds/`) &&
      /\.(ya?ml|json)$/.test(path) &&
      !holdsOnlyDefinitions(expansion.inputs.file(path)?.text ?? ''),
  );
}

function holdsOnlyDefinitions(text: string): boolean {
  const kinds = text.match(/^kind:.*/gm) ?? [];
  return kinds.length > 0 && kinds.every((line) => line.includes('CustomResourceDefinition'));
}

function isPrinted({ path }: SourceFile): boolean {
  return !baseName(path).startsWith('_') && !path.endsWith('/NOTES.txt');
}

function isTestHook(object: Value): boolean {
  const hook = get(object, 'metadata', 'annotations', 'helm.sh/hook');
  return typeof hook === 'string' && /\btest(-success)?\b/.test(hook);
}
