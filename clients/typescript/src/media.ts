const SHORTEST = 1024;
/** The keys that lead from an item of a transcript to the bytes of an image, a sound or a file. */
const PATH = new RegExp(
  '^/(result' +
    '|(content|output)/(content/)?(image_url|file_data|(image|video)_url/url|(input_audio|source)/data|file/file_data)' +
    '|parts/(function_?[rR]esponse/parts/)?inline_?[dD]ata/data)$',
);
const BASE64 = /^"[\w+/\\=-]{256}/;

/** Returns a transcript with a stub in place of those bytes, of which the server reads no more than their kind. */
export function withoutMedia(transcript: string): string {
  if (transcript.length < SHORTEST) return transcript;
  const keys: string[] = []; // One for each open object or array, and empty for an array.
  const [tokens, colon] = [/["[\]{}]/g, /\s*:/y];
  let [kept, copied] = ['', 0];
  for (let token; (token = tokens.exec(transcript)); ) {
    if (token[0] !== '"') {
      if (token[0] === '[' || token[0] === '{') keys.push('');
      else keys.pop();
      continue;
    }
    const end = (tokens.lastIndex = colon.lastIndex = endOfString(transcript, token.index));
    const text = transcript.slice(token.index, end);
    if (colon.test(transcript)) {
      keys.splice(-1, 1, `/${text.slice(1, -1)}`);
    } else if (text.length >= SHORTEST && end < transcript.length && PATH.test(keys.join(''))) {
      kept += transcript.slice(copied, token.index) + stubFor(text);
      copied = end;
    }
  }
  return kept + transcript.slice(copied);
}

/** A regular expression for a whole string would run out of stack on one with many escapes. */
function endOfString(text: string, start: number): number {
  const marks = /["\\]/g;
  marks.lastIndex = start + 1;
  for (let mark; (mark = marks.exec(text)); marks.lastIndex++) {
    if (mark[0] === '"') return marks.lastIndex;
  }
  return text.length;
}

function stubFor(text: string): string {
  if (text.startsWith('"data:')) return '"data:"';
  return BASE64.test(text) ? '"AAAA"' : text;
}
