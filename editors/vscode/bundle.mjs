// Bundles the extension into dist/, with its licence and that of each package in the bundle.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

function licenceIn(folder) {
  const name = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!name) throw new Error(`${folder} has no licence file`);
  return readFileSync(`${folder}/${name}`, "utf8");
}

const packageOf = (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [];
const packages = [...new Set(Object.keys(metafile.inputs).flatMap(packageOf))].sort();
const notices = packages.map((folder) => `==== ${folder.split("node_modules/").pop()}\n\n${licenceIn(folder)}`);
writeFileSync("dist/LICENSES.txt", [licenceIn("../.."), ...notices].join("\n"));
