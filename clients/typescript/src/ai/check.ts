import type { Connection } from '../connection.js';
import { Verdict } from '../gen/interlock/v1/decision_pb.js';
import { parsed } from '../json.js';
import type { Audience } from './child.js';

/** What the output guards leave of a text. */
export interface Checked {
  text: string;
  changed: boolean;
  /** The text is the policy's refusal, or what is left of JSON that is JSON no more. */
  refused: boolean;
}

const ESCAPES: Record<string, string> = { '\\n': '\n', '\\r': '\r', '\\t': '\t' };

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** A placeholder such as [CARD], which unlike an array starts with a capital, and the digits that it left. */
const CUT_NUMBER = String.raw`(?<![\d.-])[\d.-]*(?:\[[\p{Lu}\p{Lo}][\p{L}\d_-]*\][\d.]*)+`;
const STRING_OR_CUT_NUMBER = new RegExp(`${STRING}|${CUT_NUMBER}`, 'gu');
const STRING_OR_SPACE = new RegExp(`${STRING}|\\s+`, 'g');

/** Runs the output guards on the texts of one step. Its methods reject if the server gives no answer. */
export class Checker {
  constructor(
    /** The step's own comes first. Each checks what those before it have left. */
    readonly audiences: [Audience, ...Audience[]],
    readonly signal: AbortSignal | undefined,
  ) {}

  get connection(): Connection {
    return this.audiences[0].session.connection;
  }

  async text(text: string): Promise<Checked> {
    let [left, refused] = [text, false];
    for (const { session, history } of this.audiences) {
      if (!left || refused) break;
      const reply = await session.checkOutput(left, { history, signal: this.signal });
      [left, refused] = [reply.text, reply.verdict !== Verdict.ALLOW];
    }
    return { text: left, changed: left !== text, refused };
  }

  /** Keeps JSON as JSON. Text that is not JSON is checked as it is. */
  async json(json: string): Promise<Checked> {
    if (parsed(json) === undefined) return this.text(json);
    const checked = await this.text(withoutEscapes(json));
    if (!checked.changed) return { ...checked, text: json };
    if (checked.refused) return checked;
    const escaped = checked.text.replace(/[\n\r\t]/g, (space) => JSON.stringify(space).slice(1, -1));
    const mended = escaped.replace(STRING_OR_CUT_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`));
    return parsed(mended) === undefined ? { ...checked, refused: true } : { ...checked, text: mended };
  }
}

/** Spells JSON's strings as a reader sees them, since `\u0040` or the `n` of `\n` would hide a word from the guards. Numbers stay exact. */
function withoutEscapes(json: string): string {
  return json.replace(STRING_OR_SPACE, (token) => {
    if (!token.startsWith('"')) return '';
    return JSON.stringify(JSON.parse(token)).replace(/\\./g, (escape) => ESCAPES[escape] ?? escape);
  });
}
