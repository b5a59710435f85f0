// usage: node tests/editors/vscode.mjs PERFCAST VSIX [--picture FILE] [--clangd VSIX]
// Installs the extension in a real VS Code and uses it as a person would. It needs code-server and
// Chromium on PATH. Each step starts where the one before ended.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { findOnPath, Workbench, writeFile } from "./workbench.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { picture: { type: "string" }, clangd: { type: "string" } },
});
assert.equal(positionals.length, 2, "usage: node tests/editors/vscode.mjs PERFCAST VSIX [--picture FILE] [--clangd VSIX]");
const [program, vsix] = positionals.map((each) => resolve(each));

const home = mkdtempSync(join(tmpdir(), "perfcast-vscode-"));
const project = join(home, "my project");
const code = new Workbench(home);

const NAME = "perfcast-under-test";
const GOOD = { "perfcast.path": NAME, "perfcast.compiler": join(home, "bin/noting-cc") };
const LENS = ".codelens-decoration";

const script = (file, body) => writeFile(file, `#!/bin/sh\n${body}\n`, 0o755);
const hasRun = (mark) => existsSync(join(home, mark));

// The project holds a program of its own, which its settings and a "." in PATH both point to.
function makeFiles() {
  writeFile(join(project, "demo.c"), readFileSync(new URL("../../examples/demo.c", import.meta.url)));
  const decoy = join(project, NAME);
  script(decoy, 'touch "$HOME/decoy"');
  writeFile(join(project, ".vscode/settings.json"), JSON.stringify({ "perfcast.path": decoy, "perfcast.compiler": `./${NAME}` }));
  script(join(home, "bin/noting-cc"), 'touch "$HOME/compiler"; exec cc "$@"');
  script(join(home, "bin/old"), '[ "$1" = --version ] && echo perfcast 0.0.1');
  writeFile(join(home, ".profile"), 'PATH=.:$HOME/bin:$PATH\n'); // VS Code takes PATH from a login shell
}

async function expectRefusal(path, message) {
  code.setMachineSettings({ ...GOOD, "perfcast.path": path });
  await code.notification(message);
}

async function hoverAt(line, column, text) {
  await code.goTo(line, column);
  await code.run("Show or Focus Hover");
  return code.see(".monaco-hover", text);
}

async function act(menu, title) {
  await code.run(menu);
  const row = await code.see(".action-widget .monaco-list-row", title);
  await row.hover({ force: true }); // the menu ignores the mouse until it has moved
  await row.click();
}

async function report() {
  const isReport = (frame) => frame.locator("#rows .row").count().catch(() => 0);
  return code.until("the report", async () => {
    for (const frame of code.page.frames()) if (await isReport(frame)) return frame;
  });
}

async function countFindings() {
  const counts = await code.page.locator("[id='status.problems']").innerText();
  return Number(counts.match(/\d+/g)[2]);
}

// A hover may take a quarter of the editor's height, so the window is tall for the picture.
async function takePicture() {
  const size = code.page.viewportSize();
  await code.page.keyboard.press("Escape");
  await code.page.setViewportSize({ ...size, height: 1700 });
  const hover = await (await hoverAt(25, 14, "80% intervals")).boundingBox();
  const last = await (await code.see(".line-numbers", /^47$/)).boundingBox();
  const editor = await code.page.locator(".part.editor").boundingBox();
  const clip = { ...editor, y: hover.y - 2, height: last.y + last.height - hover.y + 2 };
  await code.page.screenshot({ path: options.picture, clip });
  await code.page.setViewportSize(size);
}

const STEPS = {
  async "a program that is missing, relative or old gets a message"() {
    await code.openFile("demo.c");
    await expectRefusal("~/nowhere", /There is no program at .*nowhere.*make install/);
    await expectRefusal(`./${NAME}`, /is a relative path/);
    await expectRefusal("old", /perfcast 0\.0\.1\) is too old/);
    await expectRefusal(NAME, /"perfcast-under-test" is not on PATH\. Set perfcast\.path/);
  },

  async "in Restricted Mode there are lenses, and no compiler runs"() {
    symlinkSync(program, join(home, "bin", NAME));
    await (await code.notification("is not on PATH")).getByRole("button", { name: "Try Again" }).click();
    await code.see(".statusbar-item", "Restricted Mode");
    await code.goTo(25, 14);
    await code.see(LENS, /\(predicted from source\): \d+% Retiring/);
    await code.run("Clear All Notifications");
    await code.run("perfcast: Recommend Compiler Flags");
    await code.notification("flags need a compiler");
    assert(!hasRun("compiler"));
  },

  async "trust starts the user's compiler, and findings appear"() {
    await (await code.notification("Restricted Mode")).getByRole("button", { name: "Manage Trust" }).click();
    await code.page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await code.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor({ state: "hidden" });
    await code.page.keyboard.press("Escape");
    await code.openFile("demo.c");
    await code.goTo(25, 14);
    await code.see(LENS, /Back-End Bound \(predicted\).*1 finding/);
    assert(hasRun("compiler"));
    await code.run("Clear All Notifications");
  },

  async "a function's name has a hover, and its lens a message"() {
    await hoverAt(25, 14, /fill_by_column: Back-End Bound.*Retiring.*80% intervals/s);
    if (options.clangd) await code.see(".monaco-hover", /function\s+fill_by_column/);
    if (options.picture) await takePicture();
    await code.page.keyboard.press("Escape");
    await (await code.see(`${LENS} a`, "1 finding")).click();
    await code.notification("fill_by_column: Back-End Bound");
    await code.run("Clear All Notifications");
  },

  async "a finding links to its rule"() {
    const hover = await hoverAt(30, 14, "swap the loop on line 28");
    await hover.getByText("column-order", { exact: true }).click();
    await code.see(".tab.active", "column-order.md");
    await code.see(".view-line", "column-order");
    await code.run("View: Close Editor");
  },

  async "the quick fix suppresses it"() {
    const before = await countFindings();
    await code.goTo(30, 14);
    await act("Quick Fix...", "ignore column-order");
    await code.see(".view-line", /perfcast:\signore\scolumn-order/);
    await code.see(LENS, /Back-End Bound \(predicted\).*\d% Back-End$/);
    await code.until("one finding fewer", async () => await countFindings() === before - 1);
  },

  async "flags are recommended, and copied"() {
    await code.run("perfcast: Recommend Compiler Flags");
    const message = await code.notification(/-O\d.*Predicted speed/);
    const flags = /(-O\d[^,]*), for demo.c/.exec(await message.innerText())[1];
    await message.getByRole("button", { name: "Copy" }).click();
    await code.until("the flags on the clipboard", async () => flags === await code.page.evaluate("navigator.clipboard.readText()"));
    await act("Source Action...", "recommend compiler flags");
    await (await code.notification("Predicted speed")).getByRole("button", { name: "Why?" }).click();
    await code.see(".monaco-dialog-box", "nothing was run");
    await code.page.keyboard.press("Escape");
  },

  async "the report opens from the palette, and from a code action"() {
    for (const open of [() => code.run("perfcast: Open the Report"), () => act("Source Action...", "open the report")]) {
      await open();
      const frame = await report();
      await frame.locator("#rows .row", { hasText: "partition" }).click();
      await frame.locator("#detail h2", { hasText: "partition" }).waitFor();
      await code.run("View: Close Editor");
      await code.until("the report's end", () => frame.isDetached());
    }
  },

  async "settings take effect, and last through a restart"() {
    code.setMachineSettings({ ...GOOD, "perfcast.level": "O0", "perfcast.inlayHints": true });
    await code.see(LENS, "-O0");
    await code.see(".view-line", /predicted\sR\d+/);
    rmSync(join(home, "compiler"));
    await code.run("perfcast: Restart the Server");
    await code.until("the new server's compiler", () => hasRun("compiler"));
    await code.see(LENS, "(predicted, -O0)");
  },

  async "an untitled buffer gets a lens as it is typed"() {
    await code.run("File: New Untitled Text File");
    await code.see(".tab.active", "Untitled-1");
    await code.run("Change Language Mode");
    await code.page.locator(".quick-input-box input[placeholder*='Language']").fill("(c)");
    await (await code.see(".quick-input-list .monaco-list-row", /^C\s*\(c\)/)).click();
    await code.page.locator(LENS).first().waitFor({ state: "detached" });
    await code.run("perfcast: Open the Report");
    await code.notification("perfcast: there are no functions here");
    await code.page.keyboard.insertText("long sum(long *v, int n) { long s = 0; while (n--) s += v[n]; return s; }");
    await code.see(LENS, /\d+% Retiring/);
  },

  "the project's own program never ran"() {
    assert(!hasRun("decoy"));
  },
};

try {
  makeFiles();
  code.install(vsix);
  if (options.clangd && findOnPath("clangd")) code.install(resolve(options.clangd));
  await code.open(project, { "editor.minimap.enabled": false });
  for (const [name, step] of Object.entries(STEPS)) {
    await step();
    console.log(`ok: ${name}`);
  }
} catch (error) {
  await code.page?.screenshot({ path: join(home, "failure.png") });
  console.error(`The screen and VS Code's logs are in ${home}`);
  throw error;
} finally {
  await code.close();
}
rmSync(home, { recursive: true, maxRetries: 5 });
