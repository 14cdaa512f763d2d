// What scripts/compile-schemas.mjs writes. Declared here so that types check before it has run.
declare module '*/generated/schemas.cjs' {
  interface Validator {
    (data: unknown): boolean;
    readonly errors?: readonly import('ajv').ErrorObject[] | null;
  }

  interface Loaders {
    source(): unknown;
    /** By pointer: `#`, `#/$defs/rule`. */
    validators(): Readonly<Record<string, Validator>>;
  }

  export const SCHEMAS: Readonly<Record<string, Loaders>>;
}
