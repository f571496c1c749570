import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fails, start } from './setup.ts';

/** Runs Python's zipfile, so that kidglove is not its own judge. */
const zipfile = (args: string[], cwd: string) => execFileSync('python3', ['-m', 'zipfile', ...args], { cwd });

test('query gives typed rows, and a range reads and writes a part of them', async (t) => {
  const { toolkit, at } = await start(t);
  const gbk = Buffer.from('c7f8d3f22cbdf0b6ee0d0a', 'hex'); // 区域,金额
  writeFileSync(at('sales.csv'), Buffer.concat([gbk, Buffer.from('east,1.5\r\nnorth,\r\neast,2\r\n')]));
  const query = toolkit.getTool('query').invoke;
  const sql = "SELECT 区域, sum(金额) AS total FROM 'sales.csv' GROUP BY 1 ORDER BY 1";
  const { data } = await query({ sql, output: 'totals.xlsx' });
  assert.deepEqual(data.columns, ['区域', 'total']);
  assert.deepEqual(data.rows, [['east', 3.5], ['north', null]]);

  const row = { file_path: 'totals.xlsx', range: 'A3', insert: true, content: '| mid | 7 |' };
  await toolkit.getTool('write_file').invoke(row);
  const all = await query({ sql: "SELECT * FROM 'totals.xlsx'" });
  assert.deepEqual(all.data.rows, [['east', 3.5], ['mid', 7], ['north', null]]);
  const part = await toolkit.getTool('read_file').invoke({ file_path: 'totals.xlsx', range: 'A3:B3' });
  assert.match(part.data.content, /mid \| 7/);
  assert.doesNotMatch(part.data.content, /east|north/);
  await fails(query({ sql: "DELETE FROM 'sales.csv'" }), 'invalid_argument');
});

test('a template gives a Word file its header, and an edit is tracked', async (t) => {
  const { toolkit, workspace, at } = await start(t);
  const parts = join(import.meta.dirname, '../../../examples/weekly/template');
  zipfile(['-c', at('company.docx'), '[Content_Types].xml', '_rels', 'word'], parts);
  writeFileSync(at('week.md'), '# 周报\n\n进行中\n');
  const made = await toolkit
    .getTool('convert')
    .invoke({ sources: ['week.md'], destination: 'week.docx', template: 'company.docx' });
  assert.deepEqual(made.data.files, ['week.docx']);
  await toolkit.getTool('edit_file').invoke({ file_path: 'week.docx', old_str: '进行中', new_str: '已完成', track: true });

  zipfile(['-e', 'week.docx', 'parts'], workspace);
  assert.deepEqual(readFileSync(at('parts/word/header1.xml')), readFileSync(join(parts, 'word/header1.xml')));
  assert.match(readFileSync(at('parts/word/document.xml'), 'utf8'), /<w:del .*进行中.*<w:ins .*已完成/s);
  const read = await toolkit.getTool('read_file').invoke({ file_path: 'week.docx' });
  assert.match(read.data.notes?.join() ?? '', /tracked/);
});

test('the pages of a PDF come as images, a few at a time', async (t) => {
  const { toolkit } = await start(t);
  await toolkit.getTool('write_file').invoke({ file_path: 'one.pdf', content: '# 一页' });
  const sources = ['a', 'b', 'c', 'd', 'e'].map((name) => `${name}.pdf`);
  const changes = sources.map((destination) => ({ op: 'copy' as const, file_path: 'one.pdf', destination }));
  await toolkit.getTool('apply_changes').invoke({ changes });
  await toolkit.getTool('convert').invoke({ sources, destination: 'all.pdf' });

  const { data, images = [] } = await toolkit.getTool('read_file').invoke({ file_path: 'all.pdf', image: true });
  assert.deepEqual([data.pages, data.next_pages, images.length], [[1, 2, 3, 4], '5', 4]);
  for (const { mediaType, base64 } of images) {
    assert.equal(mediaType, 'image/png');
    assert.equal(Buffer.from(base64, 'base64').toString('latin1', 1, 4), 'PNG');
  }
});
