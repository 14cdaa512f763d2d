const MAY_BE_TYPED = /^(?:[-+.\d~]|[yYnNtTfFoO][a-zA-Z]{0,4}$|$)/;
const NULL = /^(?:|~|null|Null|NULL)$/;
const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const RADIX = /^([-+]?)(?:0([xX][\da-fA-F]+|[bB][01]+)|0[oO]?([0-7]+))$/;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

/** What Kubernetes makes of an unquoted scalar: YAML 1.1, without dates and base 60. */
export function plainValue(text: string): null | boolean | number | string {
  if (!MAY_BE_TYPED.test(text)) return text;
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  const digits = text.startsWith('.') ? text : text.replaceAll('_', '');
  const radix = RADIX.exec(digits);
  if (radix) return (radix[1] === '-' ? -1 : 1) * Number(`0${radix[2] ?? `o${radix[3]}`}`) || 0;
  return DECIMAL.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) || 0 : text;
}
