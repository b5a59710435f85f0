// The extension's entry: it starts `perfcast lsp`, and starts it again when its command line changes.
// The server asks for its other settings itself.
import * as vscode from "vscode";
import { executeCommand } from "./results";
import { messageOf, Server } from "./server";

let running: Server | undefined;

async function runOnActiveFile(server: Server, command: string): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  try {
    if (document?.languageId !== "c") throw new Error("open a C file first");
    if (await server.ready()) await vscode.commands.executeCommand(command, server.nameOf(document.uri));
  } catch (error) {
    void vscode.window.showErrorMessage(`perfcast: ${messageOf(error)}`);
  }
}

async function recommendFlags(server: Server): Promise<void> {
  if (vscode.workspace.isTrusted) return runOnActiveFile(server, "perfcast.flags");
  const message = "perfcast: flags need a compiler, and none runs in Restricted Mode.";
  if (await vscode.window.showWarningMessage(message, "Manage Trust"))
    await vscode.commands.executeCommand("workbench.trust.manage");
}

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("perfcast", { log: true });
  const server = new Server(log, { executeCommand });
  running = server;
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("perfcast.openReport", () => runOnActiveFile(server, "perfcast.report")),
    vscode.commands.registerCommand("perfcast.recommendFlags", () => recommendFlags(server)),
    vscode.commands.registerCommand("perfcast.restart", () => server.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (["perfcast.path", "perfcast.compiler"].some((key) => change.affectsConfiguration(key))) void server.restart();
    }),
  );
  return server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
