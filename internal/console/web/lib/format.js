// Words for numbers, times and enum values.

/** Some locales part numbers with spaces that would be shown as hidden characters. */
const plain = (/** @type {string} */ text) => text.replace(/\p{Z}/gu, ' ').replace(/\p{Cf}/gu, '');

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 6 });
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** @typedef {string | number | undefined} Figure the API sends a 64-bit number as text, and leaves out a zero */

export const number = (/** @type {Figure} */ n) => whole.format(Number(n ?? 0));
export const compact = (/** @type {Figure} */ n) => short.format(Number(n ?? 0));
export const count = (/** @type {Figure} */ n, /** @type {string} */ noun) => `${number(n)} ${noun}${Number(n) === 1 ? '' : 's'}`;

/**
 * @param {Figure} part
 * @param {Figure} total
 */
export function percent(part, total) {
  const share = (100 * Number(part ?? 0)) / (Number(total) || 1);
  if (share > 0 && share < 0.1) return '<0.1%';
  return share > 99.9 && share < 100 ? '>99.9%' : `${Number(share.toFixed(1))}%`;
}

/** Reads a protobuf duration, such as `1.5s`. */
export const seconds = (/** @type {string | undefined} */ duration) => parseFloat(duration ?? '0');

/** The window, in seconds, that a policy calls `forever`. */
export const forever = 36500 * 86400;

/** @param {number} s seconds */
export function span(s) {
  if (s < 0.001) return s > 0 ? '<1 ms' : '0 s';
  if (s < 1) return `${Math.round(s * 1000)} ms`;
  if (s < 60) return `${Number(s.toFixed(s < 10 ? 1 : 0))} s`;
  if (s < 3600) return `${Number((s / 60).toFixed(s < 600 ? 1 : 0))} min`;
  return s < 172800 ? `${Number((s / 3600).toFixed(1))} h` : `${Math.round(s / 86400)} days`;
}

/** @param {Intl.DateTimeFormatOptions} options */
function timeFormat(options) {
  const format = new Intl.DateTimeFormat('en-GB', options);
  return (/** @type {string | number | undefined} */ time) => (time ? plain(format.format(new Date(time))) : '');
}

export const minute = timeFormat({ timeStyle: 'short' });
export const clock = timeFormat({ timeStyle: 'medium' });
export const utcDay = timeFormat({ day: 'numeric', month: 'short', timeZone: 'UTC' });
export const dayAndMinute = timeFormat({ day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });
export const dayAndClock = timeFormat({ day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit', second: '2-digit' });
export const fullTime = timeFormat({ dateStyle: 'medium', timeStyle: 'long' });

/**
 * Spells an enum value without its prefix: `CODE_LOOP_DETECTED` is `loop detected`.
 * @param {string | undefined} value
 */
export const word = (value) => (value ?? '').replace(/^(APPROVAL_STATUS|END_STATE|CHECK_RESULT|TEST_STATUS|DATA_KIND|[A-Z]+)_/, '').replaceAll('_', ' ').toLowerCase();

export const capital = (/** @type {string} */ text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Cuts a text for a list, where it may be a megabyte long. */
export const brief = (text = '', most = 240) => (text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text);
