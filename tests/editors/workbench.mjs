// A real VS Code for tests: code-server on loopback with a profile of its own, in headless Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

const { chromium } = createRequire(new URL("../../editors/vscode/", import.meta.url))("playwright-core");

const PATIENCE_MS = 120_000;
const QUIET = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "workbench.enableExperiments": false,
  "workbench.settings.enableNaturalLanguageSearch": false,
  "chat.disableAIFeatures": true,
  "json.schemaDownload.enable": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "security.workspace.trust.startupPrompt": "never",
  "files.autoSave": "off",
};

export function writeFile(file, text, mode) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
}

export function findOnPath(name) {
  try {
    return execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
  } catch {
    throw new Error(`this test needs ${name} on PATH; see docs/clients.md`);
  }
}

async function addressOf(server) {
  for await (const line of createInterface({ input: server.stdout })) {
    const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (address) return address;
  }
  throw new Error("code-server ended before it listened");
}

export class Workbench {
  /** Everything that VS Code writes goes under `home`. */
  constructor(home) {
    this.home = home;
    this.options = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
    this.env = { HOME: home, PATH: process.env.PATH, EXTENSIONS_GALLERY: "{}", LANG: "C.UTF-8" };
  }

  install(vsix) {
    execFileSync(findOnPath("code-server"), [...this.options, "--install-extension", vsix], { env: this.env });
  }

  setMachineSettings(settings) {
    writeFile(join(this.home, "data/Machine/settings.json"), JSON.stringify(settings));
  }

  async open(folder, settings) {
    writeFile(join(this.home, "data/User/settings.json"), JSON.stringify({ ...QUIET, ...settings }));
    this.setMachineSettings({});
    const closed = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    this.server = spawn(findOnPath("code-server"), [...this.options, ...closed], {
      cwd: folder, env: this.env, detached: true, stdio: ["ignore", "pipe", "ignore"],
    });
    process.once("exit", () => this.endServer());
    const address = await addressOf(this.server);
    this.server.stdout.resume();
    this.browser = await chromium.launch({
      executablePath: findOnPath("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({
      viewport: { width: 1100, height: 760 }, permissions: ["clipboard-read", "clipboard-write"],
    });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
  }

  /** Signals code-server's whole process group, and tells whether it was still running. */
  endServer() {
    return this.server?.exitCode === null && !this.server.signalCode && process.kill(-this.server.pid);
  }

  async close() {
    if (this.endServer()) await once(this.server, "exit");
    await this.browser?.close();
  }

  /** Waits until `condition` gives something true, and returns that. */
  async until(what, condition) {
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await this.page.waitForTimeout(100)) {
      const result = await condition();
      if (result) return result;
    }
    throw new Error(`gave up waiting for ${what}`);
  }

  /** Waits for a visible element that holds `text`, and returns it. */
  async see(selector, text) {
    const found = this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  /** Types into the quick input, and picks the row that holds `label`. */
  async pick(typed, label) {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(typed);
    await (await this.see(".quick-input-list .monaco-list-row", label)).click();
  }

  run(command) {
    return this.pick(`>${command}`, command);
  }

  async openFile(name) {
    await this.pick(name, name);
    await this.see(".tab.active", name);
  }

  goTo(line, column) {
    return this.pick(`:${line}:${column}`, `line ${line}`);
  }

  notification(text) {
    return this.see(".notification-list-item", text);
  }
}
