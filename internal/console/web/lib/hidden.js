// Finds characters that show as nothing, pass for a space, or change the direction of the text around them.

const emojiJoiner = String.raw`(?<=\p{Extended_Pictographic})\uFE0F|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}\uFE0F])\u200D(?=\p{Extended_Pictographic})`;
const suspect = String.raw`[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`;
/** The pattern of one such character. */
export const hiddenCharacter = String.raw`(?![ \t\n]|\r\n|${emojiJoiner})${suspect}`;
const runs = new RegExp(`((?:${hiddenCharacter}){1,1000})`, 'u');

/** @param {string} text */
export const hasHidden = (text) => runs.test(text);

/**
 * Splits text so that the parts at odd places are runs of hidden characters.
 * @param {string} text
 */
export const splitHidden = (text) => text.split(runs);

/**
 * Names the characters of a run. Unicode's tag characters spell ASCII that a model can read, so that is given too.
 * @param {string} run
 */
export function nameHidden(run) {
  const codes = [...run].map((character) => character.codePointAt(0) ?? 0);
  if (codes.every((code) => code >= 0xe0020 && code < 0xe007f)) return `hidden text: ${String.fromCodePoint(...codes.map((code) => code - 0xe0000))}`;
  const names = codes.slice(0, 8).map((code) => `U+${code.toString(16).toUpperCase().padStart(4, '0')}`);
  return names.join(' ') + (codes.length > names.length ? ` and ${codes.length - names.length} more` : '');
}

/**
 * Whether one word has both Latin letters and Cyrillic or Greek ones, which can pass for them.
 * @param {string} text
 */
export const mixesAlphabets = (text) => /\p{sc=Latin}[\p{sc=Cyrillic}\p{sc=Greek}]|[\p{sc=Cyrillic}\p{sc=Greek}]\p{sc=Latin}/u.test(text);
