// A day is `YYYY-MM-DD`, so days compare as strings.

export const DAY_MS = 24 * 60 * 60 * 1000;
const TIME = /^([T ]([01]\d|2[0-3]):?[0-5]\d(:?[0-5]\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** The day of a real date, with or without a time. */
export function dayOf(text: string): string | undefined {
  const day = text.slice(0, 10);
  const time = Date.parse(day);
  return /^\d{4}-\d\d-\d\d$/.test(day) && TIME.test(text.slice(10)) && dayAt(time) === day ? day : undefined;
}

/** Undefined past the year 9999. */
export function dayAt(time: number): string | undefined {
  return /^\d{4}-\d\d-\d\d/.exec(new Date(time).toJSON() ?? '')?.[0];
}

export function daysUntil(day: string, today: string): number {
  return Math.round((Date.parse(day) - Date.parse(today)) / DAY_MS);
}

export function dayAfter(today: string, days: number): string {
  return dayAt(Date.parse(today) + days * DAY_MS) ?? today;
}
