// Finds the perfcast program, and checks that it has a language server. Opening a folder must not
// run that folder's code, so nothing here is relative to the workspace or to the current folder.
import { execFile } from "node:child_process";
import { access, constants, stat } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

/** Where the program runs, so that a relative entry in PATH never points into the workspace. */
export const NEUTRAL_FOLDER = path.sep;

const INSTALL = "run `make install` in perfcast's source folder";
const ANSWER_MS = 20_000;

async function isExecutable(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

async function searchPath(name: string): Promise<string> {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((each) => path.isAbsolute(each));
  for (const folder of folders) {
    const file = path.join(folder, name);
    if (await isExecutable(file)) return file;
  }
  throw new Error(`The program "${name}" is not on PATH. Set perfcast.path, or ${INSTALL}.`);
}

async function locate(setting: string): Promise<string> {
  if (!setting.includes(path.sep)) return searchPath(setting);
  const file = setting.startsWith("~/") ? path.join(homedir(), setting.slice(2)) : setting;
  if (!path.isAbsolute(file))
    throw new Error(`"${setting}" is a relative path. Set perfcast.path to one that starts with / or ~/.`);
  if (!(await isExecutable(file)))
    throw new Error(`There is no program at ${file}. Correct perfcast.path, or ${INSTALL}.`);
  return file;
}

async function ask(file: string, ...words: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(file, words, { cwd: NEUTRAL_FOLDER, timeout: ANSWER_MS });
  return stdout.trim();
}

/** The absolute path of the program that `setting` names. What it throws ends with a next step. */
export async function findProgram(setting: string): Promise<string> {
  const file = await locate(setting || "perfcast");
  const version = await ask(file, "--version").catch((cause: unknown) => {
    throw new Error(`${file} does not run. Correct perfcast.path, or ${INSTALL}. ${String(cause)}`);
  });
  if (!version.startsWith("perfcast ")) throw new Error(`${file} is not perfcast. Correct perfcast.path.`);
  await ask(file, "lsp", "--help").catch(() => {
    throw new Error(`${file} (${version}) is too old to have a language server. Update it, and ${INSTALL}.`);
  });
  return file;
}
