// Shows the answers of the server's commands in VS Code's own way, whether they came from the
// palette or from a code action.
import { readFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import type { ExecuteCommandSignature } from "vscode-languageclient/node";

interface Answer {
  uri?: string;
  flags?: string;
  message: string;
}

/** The open reports, by the URI of their source. */
const panels = new Map<string, vscode.WebviewPanel>();

const baseName = (source: string) => path.basename(vscode.Uri.parse(source).path);

function openPanel(source: string): vscode.WebviewPanel {
  const options = { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true };
  const title = `perfcast: ${baseName(source)}`;
  const panel = vscode.window.createWebviewPanel("perfcast.report", title, vscode.ViewColumn.Active, options);
  panel.onDidDispose(() => panels.delete(source));
  panels.set(source, panel);
  return panel;
}

// A browser could not open the file when the workspace is on another machine, and a webview can.
// The page is whole in itself, and its own policy lets it load nothing.
async function showReport(source: string, { uri }: Answer): Promise<void> {
  if (uri === undefined) return;
  const page = await readFile(vscode.Uri.parse(uri).fsPath, "utf8");
  const panel = panels.get(source) ?? openPanel(source);
  panel.webview.html = page;
  panel.reveal();
}

// The message's first two lines have the flags and their predicted gain. The rest gives the reasons.
async function showFlags(_source: string, { flags, message }: Answer): Promise<void> {
  if (flags === undefined) return;
  const [COPY, WHY] = ["Copy", "Why?"];
  const choice = await vscode.window.showInformationMessage(message.split("\n", 2).join(" "), COPY, WHY);
  if (choice === COPY) await vscode.env.clipboard.writeText(flags);
  if (choice === WHY && (await vscode.window.showInformationMessage(flags, { modal: true, detail: message }, COPY)))
    await vscode.env.clipboard.writeText(flags);
}

const PRESENTED = new Map([
  ["perfcast.report", { title: "perfcast: writing the report", show: showReport }],
  ["perfcast.flags", { title: "perfcast: comparing flags", show: showFlags }],
]);

/** The client's middleware for commands. */
export async function executeCommand(command: string, words: unknown[], next: ExecuteCommandSignature) {
  const view = PRESENTED.get(command);
  if (!view) return (await next(command, words)) as unknown;
  const answer = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: view.title },
    async () => (await next(command, [...words, { quiet: true }])) as Answer | null | undefined,
  );
  if (answer) await view.show(String(words[0]), answer);
  return answer;
}
