// The page's clock stands still in these tests, and moves only where a test says that time passes.
import { asks, button, edit, expect, gate, region, test } from './fixtures.js';

/** Long enough for a button to take a press, and shorter than anyone reads a call. */
const moment = 600;

const phone = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };
const approve = (page) => button(page, 'Approve once');
const confirm = (page, name) => button(page.getByRole('dialog'), name);
const hold = async (agent, amount = 500) => (await agent.call('pay', { amount })).approval_id;

async function centre(target) {
  const { x, y, width, height } = await target.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Sends one click of a series, as the system counts them. */
async function click(page, [x, y], clickCount = 1) {
  await page.mouse.move(x, y);
  await page.mouse.down({ clickCount });
  await page.mouse.up({ clickCount });
}

/** Returns once the browser has made a click of the tap. */
async function tap(page, [x, y]) {
  const taps = await page.evaluate(() => window.clicks);
  await page.touchscreen.tap(x, y);
  await expect.poll(() => page.evaluate(() => window.clicks)).toBeGreaterThan(taps);
}

/** Returns once each change that the page has asked for is answered, so that the server's state is final. */
async function changesSent(page) {
  return page.evaluate(async () => (await Promise.allSettled(window.changes)).length);
}

async function expectStatus(page, agent, id, status) {
  await changesSent(page);
  expect(await agent.status(id)).toBe(status);
}

/** Nothing was answered, the user is told, and a press that is meant then goes through. */
async function expectIgnored(page, agent, id) {
  await expectStatus(page, agent, id, 'PENDING');
  await expect(page.getByRole('alert')).toContainText('That press was ignored');
  await page.clock.runFor(moment);
  await click(page, await centre(approve(page)));
  await expectStatus(page, agent, id, 'APPROVED');
}

test.beforeEach(async ({ page, agent }) => {
  await agent.apply(asks);
  await page.clock.install({ time: Date.now() - 3_600_000 });
  await page.clock.pauseAt(Date.now());
  await page.addInitScript(() => {
    const send = window.fetch;
    Object.assign(window, { changes: [], clicks: 0 });
    addEventListener('click', () => window.clicks++, { capture: true });
    window.fetch = (url, options) => {
      const reply = send(url, options);
      if (/\/(Resolve|Apply|Enforce|Rollback)/.test(url)) window.changes.push(reply);
      return reply;
    };
  });
});

/** Opens an approval, and lets its reader take a moment. */
async function read({ page, open, agent }) {
  const id = await hold(agent);
  await open(`approvals/${id}`);
  await page.clock.runFor(moment);
  return id;
}

/** Returns an approval, and a spot on a card of the list at which its Approve button will appear. */
async function cardOverApprove({ page, open, agent }) {
  const ids = [];
  for (let n = 0; n < 8; n++) ids.push(await hold(agent, 500 + n));
  await open(`approvals/${ids[0]}`);
  const [x, y] = await centre(approve(page));
  await open(`approvals?agent=${agent.name}`);
  await expect(page.locator('.waiting')).toHaveCount(8);
  return page.evaluate((spots) => spots.map((spot) => ({ spot, id: document.elementFromPoint(...spot).closest('.waiting')?.hash.split('/').at(-1) })).find(({ id }) => id), [[x, y], [x, y + 15], [x, y - 15]]);
}

test.describe('with a mouse', () => {
  for (const [name, pause, count] of [['a double-click', 150, 2], ['a slow double-click', 900, 2], ['an impatient second click', 300, 1]]) {
    test(`${name} on a card approves nothing`, async ({ page, open, agent }) => {
      const { id, spot } = await cardOverApprove({ page, open, agent });
      await click(page, spot);
      await approve(page).waitFor();
      await page.clock.runFor(pause);
      await click(page, spot, count);
      await expectIgnored(page, agent, id);
    });
  }

  test('a run of clicks never gets through, and leaves no focus for a Space to press', async ({ page, open, agent }) => {
    const id = await hold(agent);
    await open(`approvals/${id}`);
    const spot = await centre(approve(page));
    for (let n = 0; n < 8; n++) {
      await page.clock.runFor(300);
      await click(page, spot);
    }
    await page.clock.runFor(moment);
    await page.keyboard.press('Space');
    await expectIgnored(page, agent, id);
  });

  test('a press that began too soon does not count by being held', async ({ page, open, agent }) => {
    const id = await hold(agent);
    await open(`approvals/${id}`);
    await page.mouse.move(...(await centre(button(page, 'Reject'))));
    await page.mouse.down();
    await page.clock.runFor(2000);
    await page.mouse.up();
    await expectIgnored(page, agent, id);
  });

  test('a button that moves under the pointer does not take its click', async ({ page, open, agent }) => {
    const id = await read({ page, open, agent });
    await page.setViewportSize({ width: 1200, height: 860 });
    await click(page, await centre(approve(page)));
    await expectIgnored(page, agent, id);
  });

  for (const [name, events] of [['before', ['blur', 'focus']], ['after', ['blur']]]) {
    test(`a click that only focuses the window approves nothing, if the focus comes ${name} it`, async ({ page, open, agent }) => {
      const id = await read({ page, open, agent });
      // A headless browser has no other window to give the focus to.
      for (const type of events) {
        await page.clock.runFor(moment);
        await page.evaluate((type) => dispatchEvent(new FocusEvent(type)), type);
      }
      await click(page, await centre(approve(page)));
      await expectIgnored(page, agent, id);
    });
  }

  test('a click that was meant for one approval answers neither it nor the next, while the next loads or after', async ({ page, open, agent }) => {
    const [first, next] = [await read({ page, open, agent }), await hold(agent, 9000)];
    const [spot, loaded] = [await centre(approve(page)), gate()];
    await page.route('**/GetApproval', (route) => loaded.promise.then(() => route.continue()));
    await open(`approvals/${next}`);
    await expect(page.getByRole('main')).toHaveAttribute('aria-busy', 'true');
    await page.clock.runFor(moment);
    await click(page, spot);
    await expectStatus(page, agent, first, 'PENDING');
    loaded.resolve();
    await expect(region(page, 'The call')).toContainText('9000');
    await click(page, spot);
    await expectIgnored(page, agent, next);
  });

  test('a double-click on a card that has just taken another’s place approves neither', async ({ page, open, agent }) => {
    const { id, spot } = await cardOverApprove({ page, open, agent });
    const next = (await page.locator(`li:has([href$="${id}"]) + li > a`).getAttribute('href')).split('/').at(-1);
    await agent.rpc('ApprovalService/ResolveApproval', { approval_id: id });
    await page.clock.runFor(2000);
    await expect(page.locator('.waiting')).toHaveCount(7);
    await click(page, spot);
    await approve(page).waitFor();
    await click(page, spot, 2);
    await expectIgnored(page, agent, next);
  });

  test('a double-click on the button itself answers once, with no complaint', async ({ page, open, agent }) => {
    const id = await read({ page, open, agent });
    const [spot, sent] = [await centre(approve(page)), gate()];
    await page.route('**/ResolveApproval', (route) => sent.promise.then(() => route.continue()));
    await click(page, spot);
    await click(page, spot, 2);
    await expect(page.getByRole('alert')).toHaveCount(0);
    sent.resolve();
    expect(await changesSent(page)).toBe(1);
    await expectStatus(page, agent, id, 'APPROVED');
  });

  const changed = (agent) => agent.policy(asks.replace('100', '200'));
  const dialogs = {
    Enforce: ['', (page) => button(page, 'Enforce this policy').click()],
    'Roll back': ['/revisions?revision=1', (page) => button(page, 'Roll back to this').click()],
    Save: ['/edit', (page) => button(page, 'Review and save').click()],
    Discard: ['/edit', (page) => button(page, 'Discard').click()],
  };
  for (const [name, [path, ask]] of Object.entries(dialogs)) {
    test(`${name} takes neither a click as its dialog opens nor the second of a double-click`, async ({ page, open, agent }) => {
      await agent.apply(`mode: test\n${asks}`);
      await open(`policies/${agent.name}${path}`);
      if (path === '/edit') await edit(page, /^[^]*$/, changed(agent));
      await ask(page);
      await expect(page.getByRole('dialog')).toContainText(/No live calls|will be lost/);
      const spot = await centre(confirm(page, name));
      for (const count of [1, 2]) {
        await click(page, spot, count);
        expect(await changesSent(page)).toBe(0);
        await expect(page.getByRole('dialog').getByRole('alert')).toContainText('That press was ignored');
        await page.clock.runFor(moment);
      }
      expect((await agent.stored()).revision).toBe(2);
      await click(page, spot);
      await expect(page.getByRole('dialog')).toHaveCount(0);
      expect((await agent.stored()).revision).toBe(name === 'Discard' ? 2 : 3);
    });
  }

  test('a dialog that grows under the pointer does not take the click', async ({ page, open, agent }) => {
    const counted = gate();
    await agent.apply(`mode: test\n${asks}`);
    await page.route('**/Backtest', (route) => counted.promise.then(() => route.continue()));
    await open(`policies/${agent.name}/revisions?revision=1`);
    await button(page, 'Roll back to this').click();
    await confirm(page, 'Roll back').waitFor();
    await page.clock.runFor(moment);
    counted.resolve();
    await expect(region(page, 'Backtest')).toContainText('No live calls');
    await click(page, await centre(confirm(page, 'Roll back')));
    await changesSent(page);
    expect((await agent.stored()).revision).toBe(2);
  });
});

test.describe('on a phone', () => {
  test.use(phone);

  test('a double-tap on a card approves nothing, and a tap after reading does', async ({ page, open, agent }) => {
    const { id, spot } = await cardOverApprove({ page, open, agent });
    await tap(page, spot);
    await approve(page).waitFor();
    await page.clock.runFor(150);
    await tap(page, spot);
    await expectStatus(page, agent, id, 'PENDING');
    await expect(page.getByRole('alert')).toContainText('That press was ignored');
    // The browser counts taps by its own clock, and starts again at one that is far from the last.
    await tap(page, await centre(page.getByRole('heading', { level: 1 })));
    await page.clock.runFor(moment);
    await tap(page, spot);
    await expectStatus(page, agent, id, 'APPROVED');
  });

  test('the hint about an ignored tap can be read in full, and gives way to the note', async ({ page, open, agent }) => {
    await open(`approvals/${await hold(agent)}`);
    const hint = page.getByRole('alert');
    for (const dismiss of [() => hint.tap(), () => page.getByLabel('Note').focus()]) {
      await tap(page, await centre(approve(page)));
      await expect(hint).toBeInViewport({ ratio: 1 });
      await dismiss();
      await expect(hint).toHaveCount(0);
    }
  });

  test('a tap on a toast only dismisses it', async ({ page, open, agent }) => {
    const id = await read({ page, open, agent });
    const toast = page.locator('.toasts div');
    await button(page, 'Copy link').tap();
    const { x, y, width, height } = await toast.boundingBox();
    await page.clock.runFor(moment);
    await tap(page, [x + 0.75 * width, y + height / 2]);
    await expectStatus(page, agent, id, 'PENDING');
    await expect(toast).toHaveCount(0);
  });

  test('a toast does not keep a reader from answering', async ({ page, open, agent }) => {
    const id = await read({ page, open, agent });
    await button(page, 'Copy link').tap();
    const [toast, answer] = [await page.locator('.toasts div').boundingBox(), await region(page, 'Answer').boundingBox()];
    expect(toast.y + toast.height).toBeLessThan(answer.y);
    await page.getByLabel('Note').fill('Checked.');
    await page.clock.runFor(moment);
    await tap(page, await centre(approve(page)));
    await expectStatus(page, agent, id, 'APPROVED');
  });

  test('a tap for an overlay that has just gone approves nothing', async ({ page, open, agent }) => {
    const id = await read({ page, open, agent });
    const { y, height } = await approve(page).boundingBox();
    await page.locator('.toasts').evaluate(({ style }, top) => Object.assign(style, { top: `${top}px`, bottom: 'auto' }), y - height / 2);
    await button(page, 'Copy link').tap();
    await page.locator('.toasts div').waitFor();
    await page.clock.runFor(6100);
    await expect(page.locator('.toasts div')).toHaveCount(0);
    await tap(page, [(await centre(approve(page)))[0], y + 5]);
    await expectIgnored(page, agent, id);
  });
});

test.describe('without a pointer', () => {
  for (const key of ['Enter', 'Space']) {
    test(`${key} answers at once after a note and Tab, though the page moves`, async ({ page, open, agent }) => {
      const id = await read({ page, open, agent });
      await page.getByLabel('Note').click();
      await page.keyboard.type('Fine by me \n');
      await page.setViewportSize({ width: 1200, height: 860 });
      for (const next of ['Tab', 'Tab', key]) await page.keyboard.press(next);
      await expectStatus(page, agent, id, 'APPROVED');
    });

    test(`${key} does not answer if it was already held`, async ({ page, open, agent }) => {
      const id = await read({ page, open, agent });
      await page.getByLabel('Note').focus();
      await page.keyboard.down(key);
      await approve(page).focus();
      for (let n = 0; n < 3; n++) {
        await page.clock.runFor(moment);
        await page.keyboard.down(key);
      }
      await page.keyboard.up(key);
      await expectStatus(page, agent, id, 'PENDING');
    });
  }

  test('a run of Enters that was meant for another window does not answer', async ({ page, open, agent }) => {
    const id = await read({ page, open, agent });
    await approve(page).focus();
    await page.evaluate(() => ['blur', 'focus'].forEach((type) => dispatchEvent(new FocusEvent(type))));
    for (let n = 0; n < 6; n++) {
      await page.clock.runFor(200);
      await page.keyboard.press('Enter');
    }
    await expectIgnored(page, agent, id);
  });

  test('a held Enter answers one approval, and stays on its answer', async ({ page, open, agent }) => {
    const [id, next] = [await read({ page, open, agent }), await hold(agent, 9000)];
    await approve(page).focus();
    await page.keyboard.down('Enter');
    await expect(button(region(page, 'Answer'), 'Next waiting')).toBeFocused();
    for (let n = 0; n < 3; n++) await page.keyboard.down('Enter');
    expect(page.url()).toContain(id);
    await expectStatus(page, agent, id, 'APPROVED');
    await expectStatus(page, agent, next, 'PENDING');
  });

  test('a screen reader’s click, which has no press, answers once the call has been shown', async ({ page, open, agent }) => {
    const id = await hold(agent);
    await open(`approvals/${id}`);
    for (const status of ['PENDING', 'APPROVED']) {
      await approve(page).evaluate((element) => element.click());
      await expectStatus(page, agent, id, status);
      await page.clock.runFor(moment);
    }
  });
});
