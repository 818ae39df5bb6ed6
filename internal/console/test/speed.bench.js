// Prints how long pages take to draw, and how smoothly a long session scrolls. Timings are not asserted.
import { expect, test, user } from './fixtures.js';

const quantile = (values, q) => values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1))].toFixed(1);

/** From a change of address to the frame that shows the page, in milliseconds. */
const draw = (page, path) => page.evaluate((path) => new Promise((resolve) => {
  const began = performance.now();
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)))).observe(document.querySelector('main'), { childList: true });
  location.hash = `#/${path}`;
}), path);

test('drawing and scrolling', async ({ page, open, agent }) => {
  await agent.apply('budgets: [{tool_calls: 1000, tokens: 5000000}]\nconstraints: [{id: large, tools: [pay], require: "false", otherwise: ask}]\n');
  const [messages, words] = [[], 'The parcel arrived on Tuesday with a cracked lid, and the customer would like a refund. '];
  for (let n = 0; n < 500; n++) {
    const call = { tool: 'read', arguments: `{"page": ${n}}` };
    messages.push(user(`${n}. ${words}`), { role: 'ROLE_ASSISTANT', text: `${n}. Let me look.`, tool_calls: [call] });
    await agent.call(call.tool, call.arguments, { messages, tokens_used: 1000 * n });
    messages.push({ role: 'ROLE_TOOL', text: JSON.stringify({ id: n, body: words.repeat(4) }) }, { role: 'ROLE_ASSISTANT', text: `${n}. ${words.repeat(2)}` });
  }
  await agent.call('read', {}, { messages });
  for (let n = 0; n < 50; n++) await agent.call('pay', { amount: n }, { session_id: `s-${n}` });

  await open('policies');
  for (const path of ['overview?period=7d', 'decisions', 'sessions', 'approvals', `sessions/${agent.name}/s`]) {
    const took = [];
    for (let n = 0; n < 7; n++) {
      await draw(page, 'nowhere');
      took.push(await draw(page, path));
    }
    console.log(`${path}: drawn in ${quantile(took, 0.5)} ms (median of 7), at worst ${quantile(took, 1)} ms`);
  }
  await expect(page.locator('.event')).toHaveCount(2000 + 501 + 1); // Messages, decisions and the taint.

  const frames = await page.evaluate(async () => {
    const gaps = [];
    for (let last = await new Promise(requestAnimationFrame); scrollY + innerHeight < document.documentElement.scrollHeight - 1; ) {
      scrollBy(0, 150);
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  });
  const late = frames.filter((gap) => gap > 25).length;
  console.log(`2,000 messages at 150 px a frame: ${frames.length} frames, median ${quantile(frames, 0.5)} ms, 99th percentile ${quantile(frames, 0.99)} ms, ${late} late`);
});
