import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Grant, Toolkit } from '../src/index.ts';
import { fails, folder, start } from './setup.ts';

test('a job takes input, and is waited for', async (t) => {
  const { toolkit } = await start(t, { args: ['--yes'] });
  const command = 'read name; echo "hello $name"; sort; exit 4';
  const { data } = await toolkit.getTool('execute_command').invoke({ command, background: true });
  const job = toolkit.getTool('job').invoke;
  const greeted = await job({ id: data.job, stdin: '张三\n', until: '^hello' });
  assert.deepEqual([greeted.data.output.trim(), greeted.data.running], ['hello 张三', true]);
  const ended = await job({ id: data.job, stdin: 'b\na\n', eof: true, until: 'exit' });
  assert.deepEqual([ended.data.output.trim(), ended.data.exit_code], ['a\nb', 4]);
});

test('only grant opens what a command needs', async (t) => {
  const outside = folder();
  const log = join(outside, 'log');
  const append = (toolkit: Toolkit) =>
    toolkit.getTool('execute_command').invoke({ command: `echo x >>'${log}'`, needs: [`write:${outside}`] });

  const answers: unknown[] = ['refuse', true, 'once', 'run'];
  const grant = (question: string) => {
    assert.ok(question.includes(outside), question);
    return answers.shift() as Grant;
  };
  const { toolkit } = await start(t, { grant });
  // Only the full sandbox takes needs, and only there does a command run unasked.
  const trial = toolkit.getTool('execute_command').invoke({ command: 'touch a' });
  const confined = await trial.then(Boolean, () => false);
  if (!confined && process.env.CI !== 'true') {
    t.skip('this machine has no full sandbox');
    return;
  }
  const approving = await start(t, { approve: () => true });
  await fails(append(approving.toolkit), 'denied');
  await fails(append(toolkit), 'denied');
  await fails(append(toolkit), 'denied');
  assert.ok(!existsSync(log));

  for (let i = 0; i < 3; i++) await append(toolkit); // The third is not asked about.
  assert.deepEqual([readFileSync(log, 'utf8'), answers], ['x\nx\nx\n', []]);
});
