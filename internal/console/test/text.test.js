// The modules that work on text alone, which need no browser.
import { expect, test } from '@playwright/test';
import { csvRow, inertJSON } from '../web/lib/csv.js';
import { diff, merge } from '../web/lib/diff.js';
import { hasHidden } from '../web/lib/hidden.js';
import { leaves } from '../web/lib/json.js';
import { placeIn } from '../web/lib/yaml.js';

/** Draws the same numbers on every run. */
function dice(seed) {
  return (sides) => (seed = (seed * 48271) % 2147483647) % sides;
}

const patch = (lines, edits) => edits.reduceRight((text, { start, end, lines }) => text.toSpliced(start, end - start, ...lines), lines);

function longestCommon(a, b) {
  return a.reduce((above, line) => b.reduce((row, other, j) => [...row, line === other ? above[j] + 1 : Math.max(row[j], above[j + 1])], [0]), Array(b.length + 1).fill(0)).at(-1);
}

test('a diff makes the second text of the first, in the fewest steps', () => {
  const roll = dice(1);
  for (let n = 0; n < 500; n++) {
    const [a, b] = [0, 1].map(() => Array.from({ length: roll(12) }, () => 'abc'[roll(3)]));
    const edits = diff(a, b);
    const steps = edits.reduce((sum, { start, end, lines }) => sum + end - start + lines.length, 0);
    expect([patch(a, edits), steps]).toEqual([b, a.length + b.length - 2 * longestCommon(a, b)]);
  }
  const [a, b] = ['a', 'b'].map((name) => ['head', ...Array.from({ length: 3000 }, (_, i) => name + i), 'tail']);
  expect(patch(a, diff(a, b))).toEqual(b);
});

test('a merge keeps every line that either side wrote, and every deletion that it does not flag', () => {
  const [roll, base] = [dice(2), Array.from({ length: 14 }, (_, i) => `base ${i}`)];
  const outcomes = new Set();
  for (let n = 0; n < 500; n++) {
    const sides = ['yours', 'theirs'].map((side) => base.flatMap((line, i) => [[], [`${side} ${i}`], [line, `${side} ${i}`]][roll(25)] ?? [line]));
    const { text, conflicts } = merge(...[base, ...sides].map((lines) => lines.join('\n')));
    const wanted = new Set(sides.flat().filter((line) => !base.includes(line) || sides.every((side) => side.includes(line))));
    outcomes.add(conflicts > 0);
    expect(text.split('\n').filter((line) => conflicts === 0 || wanted.has(line)).sort()).toEqual([...wanted].sort());
  }
  expect(outcomes.size).toBe(2);
  expect(merge('a\nb', 'a\nc', 'a\nc')).toEqual({ text: 'a\nc', conflicts: 0 });
});

test('nothing in a CSV can start a formula', () => {
  for (const cell of ['=1', '+1', '-1', '@a', '\t=1', '\r=1', '  =1', '\u200b=1', '＝1', '"=1']) expect(csvRow([cell]), cell).toMatch(/^"'/);
  expect(csvRow(['a;=1', 'a\n@b', 'a-b, "c"', undefined, 0])).toBe(`"a;'=1","a\n'@b","a-b, ""c""","","0"\r\n`);
});

test('hidden characters are told from ordinary text', () => {
  for (const text of ['a\u200bb', '\u202e', '\u00a0', '\u0000', '\u3164', '\u2800', 'a\rb', '\u2028', '\ufeff', 'a\ufe0f', '\u{e0100}', '\ud800']) expect(hasHidden(text), escape(text)).toBe(true);
  for (const text of ['a b\tc\r\nd', 'שלום', '日本語', 'é', '❤️', '👩🏽‍💻']) expect(hasHidden(text), text).toBe(false);
});

test('arguments are listed exactly as they were written', () => {
  const listed = leaves('{"n": 1.10, "n": 9007199254740993, "a/b": [{"c.d": "x\\"}"}, [], null], "": {}}').map(({ pointer, label, text }) => [pointer, label, text]);
  expect(listed).toEqual([
    ['/n', 'n', '1.10'], ['/n', 'n', '9007199254740993'], ['/a~1b/0/c.d', 'a/b[0]["c.d"]', 'x"}'], ['/a~1b/1', 'a/b[1]', '[]'], ['/a~1b/2', 'a/b[2]', 'null'], ['/', '[""]', '{}'],
  ]);
  expect(['', '{}', '[1]', '{"a":', `{"a":${'['.repeat(99)}${']'.repeat(99)}}`].map(leaves)).toEqual([[], [], null, null, null]);
});

test('a cursor’s place in YAML is told from indentation and brackets', () => {
  const item = 'agent: a\nconstraints:\n  - id: x\n';
  for (const [before, keys, isKey] of [
    ['agent: a\nto', '', true], [`${item}    req`, 'constraints', true], [`${item}    limit: {max: 1, w`, 'constraints limit', true], [`${item}    limit: {per: args.`, 'constraints limit per', false],
    [`${item}    tools: [a, `, 'constraints tools', false], [`${item}    require: >-\n      a && args.`, 'constraints require', true], [`${item}  - {id: "a, b: c", when: x in [1, 2] && `, 'constraints when', false],
  ]) {
    expect(placeIn(before), before).toEqual({ keys: keys.split(' ').filter(Boolean), isKey });
  }
  expect(placeIn(`${item}    # a`)).toBeUndefined();
});

test('JSON that is made inert has the same values, and the guard adds nothing to it', () => {
  const [roll, pieces] = [dice(3), [';', '=', '-', ' ', '\n', '\t', '"', '\\', '@', 'a', '\u200b']];
  for (let n = 0; n < 500; n++) {
    const value = { list: [-1 - n], text: Array.from({ length: roll(8) }, () => pieces[roll(pieces.length)]).join('') };
    const inert = inertJSON(JSON.stringify(value, null, ['', '\t'][roll(2)]));
    expect([JSON.parse(inert), csvRow([inert])]).toEqual([value, `"${inert.replaceAll('"', '""')}"\r\n`]);
  }
});
