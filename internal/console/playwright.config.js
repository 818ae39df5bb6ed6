import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { defineConfig } from '@playwright/test';

const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to its path.');

// Chromium must reach nothing but the server under test.
const args = ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

export default defineConfig({
  testDir: 'test',
  projects: [{ name: 'test', testMatch: '*.test.js' }, { name: 'bench', testMatch: '*.bench.js' }],
  // Each worker starts a server and a Postgres. Time-outs only end a test that is stuck.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: 'list',
  use: { actionTimeout: 30_000, viewport: { width: 1360, height: 860 }, launchOptions: { executablePath, args } },
});
