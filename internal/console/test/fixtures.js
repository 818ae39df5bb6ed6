// Every test has an agent of its own on a shared server, and fails on any script error or breach of the content security policy.
import { test as base, expect } from '@playwright/test';
import { adminKey, startServer } from './server.js';

export { expect };

export const user = (text) => ({ role: 'ROLE_USER', text });

/** A call of `read`, and its result. */
export const read = (text, id = 'c1') => [{ role: 'ROLE_ASSISTANT', tool_calls: [{ tool: 'read', arguments: '{}', call_id: id }] }, { role: 'ROLE_TOOL', call_id: id, text }];

/** Text that would show if it were ever taken for markup. */
export const markup = '<img src=x onerror="document.title=1"><b id=injected>bold</b>';

/** Constraints that hold a large payment for a person. */
export const asks = 'constraints: [{id: large, tools: [pay], require: args.amount < 100, otherwise: ask, message: It is a lot.}]\n';

class Agent {
  constructor(server, name) {
    Object.assign(this, { rpc: server.rpc, name });
  }

  policy(rest = '') {
    return `# The first line.
agent: ${this.name}
tools:
  - {name: read, description: Read the mail., effect: read, trusted: [id]}
  - name: pay
    description: Pay a bill.
    parameters: {type: object, properties: {to: {type: string}, amount: {type: number}}, additionalProperties: true}
${rest}`;
  }

  apply(rest) {
    return this.rpc('AdminService/ApplyPolicy', { yaml: this.policy(rest) });
  }

  stored() {
    return this.rpc('AdminService/GetPolicy', { agent: this.name });
  }

  call(tool, args, history = {}, request = {}) {
    const proposal = { tool, arguments: typeof args === 'string' ? args : JSON.stringify(args) };
    return this.rpc('DecisionService/Evaluate', { proposal, history: { agent: this.name, session_id: 's', ...history }, ...request });
  }

  async status(approval) {
    return (await this.rpc('ApprovalService/GetApproval', { approval_id: approval })).approval.status.replace('APPROVAL_STATUS_', '');
  }

  report(report, session = 's') {
    return this.rpc('DecisionService/Report', { agent: this.name, session_id: session, ...report });
  }

  key(...scopes) {
    return this.rpc('AdminService/CreateKey', { name: `${scopes.join('-')}-key`, scopes, agents: [this.name] });
  }
}

let agents = 0;

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  server: [async ({}, use) => {
    const server = await startServer();
    await use(server);
    await server.stop();
  }, { scope: 'worker', timeout: 300_000 }],

  agent: ({ server }, use) => use(new Agent(server, `agent-${++agents}`)),

  context: async ({ context }, use) => {
    const faults = [];
    context.on('weberror', (error) => faults.push(error.error().stack));
    context.on('console', (message) => /Content Security Policy|Trusted/i.test(message.text()) && faults.push(message.text()));
    context.on('request', (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(`It loaded ${request.url()}`));
    await use(context);
    expect(faults).toEqual([]);
  },

  /** Opens an address of the console, and signs in if it asks. */
  open: ({ page, server }, use) => use(async (path, key = adminKey, tab = page) => {
    const isNew = tab.url() === 'about:blank';
    await tab.bringToFront(); // A tab behind another draws only once a second.
    await tab.goto(`${server.url}#/${path}`);
    if (!isNew) return;
    await tab.getByLabel('Key', { exact: true }).fill(key);
    await tab.keyboard.press('Enter');
    await expect(tab.locator('.page')).toBeVisible();
  }),
});

export const region = (page, name) => page.getByRole('region', { name, exact: true });
export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const rows = (within) => within.locator('tbody tr');
export const choice = (page, name) => page.getByRole('combobox', { name, exact: true });

/** Presses a button that has consequences, and like a person presses again if told that it was too soon. */
export async function press(within, name) {
  const target = button(within, name);
  const page = target.page();
  await target.waitFor();
  do {
    await page.waitForTimeout(600);
    await target.click();
  } while (await page.locator('.ignored').isVisible());
}

/** A promise, and the function that resolves it. */
export function gate() {
  let resolve;
  const promise = new Promise((done) => (resolve = done));
  return { promise, resolve };
}

/** The policy editor. It draws only the lines in view, so its text is read from its state. */
export const editor = (page) => page.getByRole('textbox', { name: 'Policy', exact: true });

export const editorText = (page) => editor(page).evaluate(async (element) => {
  const { EditorView } = await import('./console/bundled/codemirror.js');
  return EditorView.findFromDOM(element).state.doc.toString();
});

/** Replaces some of the editor's text, as a paste over all of it would. */
export async function edit(page, from, to) {
  await page.bringToFront();
  const text = (await editorText(page)).replace(from, to);
  await editor(page).press('ControlOrMeta+a');
  await page.keyboard.insertText(text);
}

export async function save(page) {
  await page.bringToFront();
  await button(page, 'Review and save').click();
  await press(page.getByRole('dialog'), 'Save');
  await expect(page.getByRole('dialog')).toHaveCount(0);
}

/** The next request for a method reaches the server, and then nothing does until the returned function is called. */
export async function loseReply(page, method) {
  let isDown = false;
  const handle = async (route) => {
    if (!isDown && !route.request().url().endsWith(method)) return route.fallback();
    const isFirst = !isDown;
    isDown = true;
    if (isFirst) await route.fetch();
    await route.abort();
  };
  await page.route('**/interlock.v1.*/*', handle);
  return () => page.unroute('**/interlock.v1.*/*', handle);
}

export const capAt = (most, more = '') => `constraints:\n  - id: cap\n    tools: [pay]\n    require: args.amount < ${most}\n${more}`;
