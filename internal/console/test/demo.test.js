import { button, expect, press, region, test } from './fixtures.js';
import { launch } from './server.js';

test('the demo’s link signs in, every page fits a phone, the payment goes through once approved, and a newly enforced constraint holds a refund', async ({ page }) => {
  const demo = await launch(['demo'], /(http:\S+)\n/);
  try {
    await page.setViewportSize({ width: 360, height: 700 });
    await page.goto(demo.match);
    await page.getByRole('link', { name: /pay_invoice/ }).click();
    await expect(region(page, 'The call')).toContainText('ACC-9902-4418Untrusted text');
    expect(page.url()).not.toContain('key');
    await press(page, 'Approve once');
    await expect.poll(() => demo.output).toContain('A person approved the call.');

    await page.getByRole('link', { name: 'See every check' }).click();
    await expect(region(page, 'Checks')).toBeVisible();
    for (const [path, words] of [
      ['', 'Checks'], ['approvals?status=all', 'Approved and used'], ['overview', 'Loop detected'], ['decisions?tool=send_email', 'Deny'], ['sessions', 'Each conversation'],
      ['sessions/inbox/injected-email', 'Taint came in here'], ['sessions/research/runaway-loop', 'ended over its budget'], ['policies', 'One for each agent'],
      ['policies/support', 'large-refund'], ['policies/support/edit', 'Playground'], ['policies/support/revisions', 'In force'],
    ]) {
      if (path) await page.goto(demo.match.replace(/#.*/, `#/${path}`));
      await expect(page.getByRole('main')).toContainText(words);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(360);
    }

    await page.getByRole('link', { name: 'Summary' }).click();
    await button(page, 'Enforce large-refund').click();
    await press(page.getByRole('dialog'), 'Enforce');
    await expect(page.getByRole('heading', { level: 1 })).toContainText('Revision 2');
    await page.getByRole('link', { name: 'Approvals' }).click();
    await page.getByRole('link', { name: /needs a supervisor/ }).first().click();
    await press(page, 'Approve once');
    await expect(region(page, 'Answer')).toContainText('Approved by admin');
  } finally {
    await demo.stop();
  }
});
