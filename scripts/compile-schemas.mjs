// Compiles schemas/*.schema.json into standalone validators, so that ajv never compiles at run time.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const SCRIPT = fileURLToPath(import.meta.url);
const SOURCE = resolve(SCRIPT, '../../schemas');
const TARGET = resolve(SCRIPT, '../../server/src/text/schema/generated');
const SUFFIX = '.schema.json';

/** A validator embeds its schema, and needs none of these. */
const ANNOTATIONS = ['title', 'description', 'default', 'x-advice', 'x-misplaced', 'x-since'];
/** In these, a key is a name and no keyword. */
const BY_NAME = ['properties', 'patternProperties', '$defs'];
const DATA = ['enum', 'const'];
/** A template hole would pick a branch of these, and so cause an error. */
const BRANCHING = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'contains'];

export async function setup() {
  const files = readdirSync(SOURCE).filter((file) => file.endsWith(SUFFIX));
  const texts = new Map(files.sort().map((file) => [file, readFileSync(join(SOURCE, file), 'utf8')]));
  const hash = createHash('sha256')
    .update(readFileSync(SCRIPT))
    .update(JSON.stringify([...texts]));
  const stamp = `// Generated from schemas/ (${hash.digest('hex')}).\n`;
  const index = join(TARGET, 'schemas.cjs');
  if (existsSync(index) && readFileSync(index, 'utf8').startsWith(stamp)) return;

  const schemas = new Map([...texts].map(([file, text]) => [file, parse(file, text)]));
  mkdirSync(TARGET, { recursive: true });
  const loaders = [];
  for (const [file, schema] of schemas) {
    const name = file.slice(0, -SUFFIX.length);
    write(join(TARGET, `${name}.source.cjs`), `module.exports = ${JSON.stringify(schema)};`);
    write(join(TARGET, `${name}.validators.cjs`), await compile(file, schemas));
    loaders.push(
      `  '${name}': { source: () => require('./${name}.source.cjs'), validators: () => require('./${name}.validators.cjs') },\n`,
    );
  }
  write(index, `${stamp}exports.SCHEMAS = {\n${loaders.join('')}};\n`);
}

function parse(file, text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`schemas/${file}: ${error.message}`, { cause: error });
  }
}

/** One module that exports a validator for `#` and for each `#/$defs/…`. */
async function compile(file, schemas) {
  const { default: Ajv } = await import('ajv');
  const { default: standaloneCode } = await import('ajv/dist/standalone/index.js');
  const ajv = new Ajv({
    allErrors: true,
    allowUnionTypes: true,
    code: { source: true, optimize: false },
    inlineRefs: false,
    messages: false,
    meta: false,
    strictTypes: false,
    validateSchema: false,
  });
  for (const keyword of BRANCHING) ajv.removeKeyword(keyword);
  for (const [name, schema] of schemas) ajv.addSchema({ ...withoutAnnotations(schema), $id: name });
  const pointers = ['#', ...Object.keys(schemas.get(file).$defs ?? {}).map((name) => `#/$defs/${name}`)];
  try {
    const code = standaloneCode(
      ajv,
      Object.fromEntries(pointers.map((pointer) => [pointer, file + pointer])),
    );
    // Nothing reads an error's place in the schema, and ajv has no option to leave it out.
    return code.replace(/schemaPath:"[^"\\]*",/g, '');
  } catch (error) {
    throw new Error(`schemas/${file}: ${error.message}`, { cause: error });
  }
}

function withoutAnnotations(schema) {
  if (Array.isArray(schema)) return schema.map(withoutAnnotations);
  if (typeof schema !== 'object' || schema === null) return schema;
  const stripEach = (named) =>
    Object.fromEntries(Object.entries(named).map(([name, inner]) => [name, withoutAnnotations(inner)]));
  return Object.fromEntries(
    Object.entries(schema)
      .filter(([keyword]) => !ANNOTATIONS.includes(keyword))
      .map(([keyword, value]) => [
        keyword,
        DATA.includes(keyword)
          ? value
          : BY_NAME.includes(keyword)
            ? stripEach(value)
            : withoutAnnotations(value),
      ]),
  );
}

/** Through a rename, so that a test run beside a build never reads half a file. */
function write(path, text) {
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, text);
  renameSync(temporary, path);
}

if (process.argv[1] && resolve(process.argv[1]) === SCRIPT) await setup();
