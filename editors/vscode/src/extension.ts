// The extension's entry: it starts `perfcast lsp`, and starts it again when its command line changes.
// The server asks for its other settings itself.
import * as vscode from "vscode";
import { executeCommand } from "./results";
import { Server } from "./server";

let running: Server | undefined;

async function runOnActiveFile(server: Server, command: string): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.languageId !== "c") void vscode.window.showInformationMessage("perfcast: open a C file first.");
  else if (await server.ready()) await vscode.commands.executeCommand(command, server.nameOf(document.uri));
}

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("perfcast", { log: true });
  const server = new Server(log, { executeCommand });
  running = server;
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("perfcast.openReport", () => runOnActiveFile(server, "perfcast.report")),
    vscode.commands.registerCommand("perfcast.recommendFlags", () => runOnActiveFile(server, "perfcast.flags")),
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
