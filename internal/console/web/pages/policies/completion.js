// Completes a policy's keys and their values from its JSON Schema, and tools and `args.` fields from the draft.
import { itemAt, placeIn } from '../../lib/yaml.js';

/** @typedef {import('@codemirror/autocomplete').Completion} Completion */
/** @typedef {{properties?: Record<string, Schema>, additionalProperties?: Schema | boolean, items?: Schema, allOf?: Schema[], anyOf?: Schema[], $ref?: string, enum?: string[], examples?: string[], type?: string | string[], description?: string, definitions?: Record<string, Schema>}} Schema */

/** @type {Promise<Schema> | undefined} */
let loading;

function policySchema() {
  loading ??= fetch('console/policy.schema.json').then((reply) => reply.json());
  loading.catch(() => (loading = undefined));
  return loading;
}

/** Follows references, and goes into lists. @param {Schema | undefined} schema @param {Schema} root @returns {Schema | undefined} */
function resolved(schema, root) {
  const inner = schema?.items ?? schema?.allOf?.[0] ?? schema?.anyOf?.[0] ?? root.definitions?.[schema?.$ref?.split('/').at(-1) ?? ''];
  return inner ? resolved(inner, root) : schema;
}

/** @param {Schema} root @param {string[]} keys */
function schemaAt(root, keys) {
  /** @type {Schema | undefined} */
  let schema = root;
  for (const key of keys) {
    const others = typeof schema?.additionalProperties === 'object' ? schema.additionalProperties : undefined;
    schema = resolved(schema?.properties?.[key] ?? others, root);
  }
  return schema;
}

/** @param {string[]} keys @param {boolean} isKey @returns {Promise<Completion[]>} */
async function fromSchema(keys, isKey) {
  const schema = schemaAt(await policySchema(), keys) ?? {};
  if (isKey && schema.properties) {
    const isFile = (/** @type {string} */ name) => ['include', 'tools_from', '$schema'].includes(name); // The server reads none.
    return Object.entries(schema.properties).filter(([name]) => !isFile(name)).map(([label, { description }]) => ({ label, apply: `${label}: `, info: description }));
  }
  const values = schema.enum ?? schema.examples ?? (schema.type?.[0] === 'boolean' ? ['true', 'false'] : []);
  return values.map((label) => ({ label }));
}

const holdsRule = (/** @type {string[]} */ keys) => ['let', 'labels'].includes(keys[0]) || ['require', 'when', 'unless', 'sum', 'per', 'key'].some((key) => keys.includes(key));

const holdsTools = (/** @type {string[]} */ keys) => keys.length > 1 && (['roles', 'scopes'].includes(keys[0]) || ['tools', 'except', 'tool', 'results'].includes(keys.at(-1) ?? ''));

/** @param {v1.ToolArguments[]} tools @param {string} item the constraint or test that is being written, which may name some */
function argumentsFor(tools, item) {
  const words = new Set(item.split(/[\s"',[\]{}]+/));
  const named = tools.filter(({ tool = '' }) => words.has(tool));
  return [...new Map((named.length > 0 ? named : tools).flatMap((tool) => tool.arguments ?? []).map((argument) => [argument.path, argument])).values()];
}

/** @param {v1.Argument} argument */
const describe = ({ type = 'any', list, optional, description }) => ({ detail: `${list ? `list of ${type}` : type}${optional ? ', optional' : ''}`, info: description });

/** A name that YAML would read as something else needs quotes. @param {string} name */
const scalar = (name) => (/^[a-z_][\w./-]*$/i.test(name) ? name : JSON.stringify(name));

/**
 * @param {() => Promise<v1.ToolArguments[]>} toolsOfDraft
 * @returns {import('@codemirror/autocomplete').CompletionSource}
 */
export const completions = (toolsOfDraft) => async (context) => {
  const text = context.state.doc.toString();
  const place = placeIn(text.slice(0, context.pos));
  if (!place) return null;
  const { keys, isKey } = place;
  const word = context.matchBefore(holdsRule(keys) ? /\bargs\.[\w.]*/ : /[\w./-]+/);
  if (!word && (!context.explicit || holdsRule(keys))) return null;
  if (word?.text === '-') return null;

  /** @returns {Promise<Completion[]>} */
  async function options() {
    const named = async () => argumentsFor(await toolsOfDraft(), itemAt(text, context.pos));
    if (holdsRule(keys)) return (await named()).map((argument) => ({ label: argument.path ?? '', ...describe(argument) }));
    if (holdsTools(keys)) return (await toolsOfDraft()).map(({ tool = '', description }) => ({ label: tool, apply: scalar(tool), info: description }));
    if (keys[0] !== 'tests' || keys.at(-1) !== 'args' || !isKey) return fromSchema(keys, isKey);
    return (await named()).flatMap((argument) => {
      const label = /^args\.(\w+)$/.exec(argument.path ?? '')?.[1];
      return label ? [{ label, apply: `${label}: `, ...describe(argument) }] : [];
    });
  }
  // Every page warns while the server is away.
  return { from: word?.from ?? context.pos, options: await options().catch(() => []) };
};
