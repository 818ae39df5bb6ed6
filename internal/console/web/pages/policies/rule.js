// Adds one of the common rules to a draft, for an author who writes no CEL. The server writes the rule and its tests.
import { call } from '../../lib/api.js';
import { caller } from '../../lib/caller.js';
import { fill, h } from '../../lib/dom.js';
import { capital, forever } from '../../lib/format.js';
import { confirmDialog, isAbort, sentenceOf } from '../../ui/feedback.js';
import { checkbox, field, muted, notice, select, setOptions } from '../../ui/parts.js';

/** How long after the last keystroke the sentence is written, in milliseconds. */
const pause = 250;

const isSingle = (/** @type {v1.Argument} */ a) => !a.list && a.type !== 'object' && a.type !== 'boolean';
const mayBeAmount = (/** @type {v1.Argument} */ a) => isSingle(a) && (a.type === 'number' || !a.values);

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {string[]} fields those that it shows, in order
 * @property {(argument: v1.Argument) => boolean} [takes] the arguments that it can be about
 * @property {string} [none] what choosing no argument means, if that is a choice
 * @property {string} [amount] the label of its amount
 * @property {number} [window] its period at first, in seconds
 */

/** @type {Record<string, Kind>} */
const kinds = {
  RULE_KIND_CAP: { name: 'A cap on a number', fields: ['argument', 'amount'], takes: mayBeAmount, amount: 'At most' },
  RULE_KIND_VALUES: { name: 'A list of allowed values', fields: ['argument', 'values'], takes: (a) => a.type !== 'object' },
  RULE_KIND_ONCE: { name: 'Only once for each value', fields: ['argument', 'window'], takes: isSingle, window: forever },
  RULE_KIND_TOTAL: { name: 'A total over a period', fields: ['argument', 'amount', 'window', 'per'], takes: mayBeAmount, none: 'The number of calls', amount: 'At most, in total', window: 86400 },
  RULE_KIND_AFTER: { name: 'Only after another tool', fields: ['earlier', 'argument'], takes: isSingle, none: 'Any call to it will do' },
  RULE_KIND_TRUSTED: { name: 'Only from a trusted source', fields: ['argument'], takes: (a) => a.type !== 'boolean' && (a.type !== 'object' || Boolean(a.list)) },
  RULE_KIND_ASK: { name: 'Ask a person', fields: ['argument', 'amount'], takes: mayBeAmount, none: 'Ask about every call', amount: 'Ask above' },
  RULE_KIND_JUDGE: { name: 'In plain language, for the judge', fields: ['text', 'said'] },
};

const periods = [[forever, 'For ever'], [3600, 'An hour'], [86400, 'A day'], [7 * 86400, 'A week'], [30 * 86400, '30 days'], [365 * 86400, 'A year'], [0, 'One session']];

/** @param {v1.Argument} argument */
const optionOf = ({ path = '', type = 'any', list }) => [path, `${path.replace(/^args\.?/, '')} (${list ? 'list' : type.replace('string', 'text')})`];

/** @param {v1.ToolArguments[]} tools */
function ruleForm(tools) {
  const toolOptions = tools.map(({ tool = '' }) => [tool, tool]);
  const kind = select({}, Object.entries(kinds).filter(([value]) => caller.has_judge || value !== 'RULE_KIND_JUDGE').map(([value, { name }]) => [value, name]));
  const tool = select({}, toolOptions, tools.find(({ effect }) => effect !== 'EFFECT_READ')?.tool);
  const [argument, earlier, period, per] = [h('select'), h('select'), h('select'), h('select')];
  const [amount, said] = [h('input', { inputmode: 'decimal', autocomplete: 'off' }), h('input', { autocomplete: 'off' })];
  const [values, text, example] = [h('textarea', { rows: 3, spellcheck: 'false' }), h('textarea', { rows: 3 }), h('textarea.mono', { rows: 2, spellcheck: 'false' })];
  const [otherwise, inTest] = [select({}, [['OTHERWISE_DENY', 'Deny the call'], ['OTHERWISE_ASK', 'Ask a person']]), h('input')];
  const [particulars, outcome] = [h('div.halves'), field('If a call breaks it', otherwise)];
  const toolNamed = (/** @type {string} */ name) => tools.find((t) => t.tool === name);

  /** @param {HTMLSelectElement} control @param {string[][]} options */
  const offer = (control, options) => setOptions(control, options, options.find(([value]) => control.length > 0 && value === control.value)?.[0]);

  function offerArguments() {
    const [{ takes = () => false, none }, own] = [kinds[kind.value], toolNamed(tool.value)?.arguments ?? []];
    const isInEarlier = (/** @type {v1.Argument} */ a) => kind.value !== 'RULE_KIND_AFTER' || toolNamed(earlier.value)?.arguments?.some(({ path }) => path === a.path);
    const rank = (/** @type {v1.Argument} */ a) => 2 * Number((takes === mayBeAmount) !== (a.type === 'number')) + Number(a.optional ?? false);
    const fitting = own.filter((a) => takes(a) && isInEarlier(a)).sort((a, b) => rank(a) - rank(b)).map(optionOf);
    const others = none ? [['', none]] : fitting.length === 0 ? [['', 'None of its arguments fits']] : [];
    offer(argument, kind.value === 'RULE_KIND_ASK' ? [...others, ...fitting] : [...fitting, ...others]);
    offer(per, [['', 'All calls together'], ['principal.id', 'Each person that the agent acts for'], ...own.filter(isSingle).map(optionOf).map(([path, name]) => [path, `Each ${name}`])]);
  }

  function showFields() {
    const { fields, amount: amountLabel = '' } = kinds[kind.value];
    const allowed = toolNamed(tool.value)?.arguments?.find(({ path }) => path === argument.value)?.values;
    /** @type {Record<string, () => Child>} */
    const made = {
      argument: () => field(kind.value === 'RULE_KIND_AFTER' ? 'With the same' : 'Argument', argument),
      amount: () => (kind.value !== 'RULE_KIND_ASK' || argument.value) && field(amountLabel, amount),
      values: () => field('Values', values, ['One on each line.', allowed && ` The tool takes ${allowed.join(', ')}.`]),
      window: () => field('Period', period),
      per: () => field('Counted for', per),
      earlier: () => field('Earlier tool', earlier),
      text: () => h('div.across', null, field('What a call must keep to', text, 'Write “must”, “only” or “never”. Leave numbers and counts to the other kinds.')),
      said: () => h('div.across', null, field('What a user might say before a call that it must stop', said, 'This becomes its test.')),
    };
    const focused = document.activeElement;
    fill(particulars, fields.map((name) => made[name]()));
    if (focused instanceof HTMLElement) focused.focus();
    outcome.hidden = kind.value === 'RULE_KIND_ASK';
  }

  /** @param {EventTarget | null} [changed] none at first */
  function arrange(changed) {
    if (!changed || changed === tool) {
      example.value = toolNamed(tool.value)?.example ?? '{}';
      offer(earlier, toolOptions.filter(([name]) => name !== tool.value));
    }
    if (!changed || changed === kind) {
      const offered = periods.filter(([seconds]) => seconds || kind.value !== 'RULE_KIND_ONCE').map(([seconds, name]) => [`${seconds}s`, String(name)]);
      fill(argument);
      setOptions(period, offered).value = `${kinds[kind.value].window}s`;
    }
    offerArguments();
    showFields();
  }

  /** @returns {v1.CommonRule} */
  const read = () => ({
    kind: /** @type {v1.RuleKind} */ (kind.value), tool: tool.value, argument: argument.value, amount: amount.value, values: values.value.split('\n'),
    window: period.value || undefined, per: per.isConnected ? per.value : undefined, earlier_tool: earlier.value, text: text.value, user_said: said.value, example: example.value,
    otherwise: /** @type {v1.Otherwise} */ (otherwise.value), mode: inTest.checked ? 'MODE_TEST' : undefined,
  });

  const element = h('div.stack', { onchange: (/** @type {Event} */ { target }) => target instanceof HTMLSelectElement && arrange(target) },
    h('div.halves', null, field('Kind of rule', kind), field('Tool', tool)), particulars,
    h('div.halves', null, outcome, checkbox('Start in test mode, which only reports', inTest)),
    h('details', null, h('summary', null, 'The call that its tests start from'), field('Example arguments', example, 'Change them if the tool would refuse these.')));
  arrange();
  return { element, read, isBlank: () => [amount, values, text, said].some((control) => control.isConnected && !control.value.trim()) };
}

/**
 * @param {string} yaml the draft, which loads
 * @param {v1.ToolArguments[]} tools its tools, of which it has some
 * @param {(made: v1.SuggestRuleResponse) => void} onAdd
 * @param {AbortSignal} signal
 */
export function ruleDialog(yaml, tools, onAdd, signal) {
  const [form, sentence] = [ruleForm(tools), h('section.stack', { 'aria-label': 'What it will do', 'aria-live': 'polite' })];
  let [timer, writing] = [0, new AbortController()];
  const suggest = (/** @type {AbortSignal} */ wanted) => call('AdminService/SuggestRule', { yaml, rule: form.read() }, wanted);

  async function preview() {
    try {
      const made = !form.isBlank() && (await suggest(AbortSignal.any([signal, writing.signal])));
      fill(sentence, made
        ? [notice('good', h('strong', null, made.sentence)), made.warning && notice('warn', `${capital(made.warning)}.`)]
        : muted('Fill in the rest, and this will say what the rule does.'));
    } catch (error) {
      if (isAbort(error)) return;
      fill(sentence, notice('warn', sentenceOf(error)));
    }
    sentence.classList.remove('stale');
  }
  function previewSoon() {
    writing.abort();
    writing = new AbortController();
    sentence.classList.add('stale');
    clearTimeout(timer);
    timer = setTimeout(preview, pause);
  }

  const dialog = confirmDialog({ title: 'Add a rule', confirm: 'Add to the draft', action: () => suggest(signal).then(onAdd), signal, harmless: true }, form.element, sentence);
  dialog.classList.add('wide');
  dialog.addEventListener('input', previewSoon);
  dialog.querySelector('select')?.focus();
  preview();
}
