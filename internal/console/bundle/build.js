// Prints CodeMirror as one module, after the licences of the packages in it.
import { readFile } from 'node:fs/promises';
import { build } from 'esbuild';

const { outputFiles, metafile } = await build({ entryPoints: ['bundle/codemirror.js'], bundle: true, minify: true, format: 'esm', target: 'es2023', metafile: true, write: false });
const packages = new Set(Object.keys(metafile.inputs).flatMap((file) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []));
const licences = new Map();
for (const name of [...packages].sort()) {
  const [licence, manifest] = await Promise.all(['LICENSE', 'package.json'].map((file) => readFile(`node_modules/${name}/${file}`, 'utf8')));
  licences.set(licence, [...(licences.get(licence) ?? []), `${name} ${JSON.parse(manifest).version}`]);
}
const notices = [...licences].map(([licence, names]) => `${names.join(', ')}\n\n${licence.trim()}`);
process.stdout.write(`/*! Generated from bundle/codemirror.js. DO NOT EDIT.\n\n${notices.join('\n\n')}\n*/\n${outputFiles[0].text}`);
