// The life of the one language server of a window: its command line, its start and its end.
import * as vscode from "vscode";
import { LanguageClient, type Middleware, RevealOutputChannelOn } from "vscode-languageclient/node";
import { findProgram, NEUTRAL_FOLDER } from "./program";

const settings = () => vscode.workspace.getConfiguration("perfcast");

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

function serverArguments(): string[] {
  if (!vscode.workspace.isTrusted) return ["lsp", "--source-only"];
  const compiler = settings().get<string>("compiler", "");
  return compiler ? ["lsp", "--cc", compiler] : ["lsp"];
}

async function reportFailure(error: unknown): Promise<void> {
  const [SET, RETRY] = ["Set the Path", "Try Again"];
  const choice = await vscode.window.showErrorMessage(`perfcast cannot start. ${messageOf(error)}`, SET, RETRY);
  if (choice === SET) await vscode.commands.executeCommand("workbench.action.openSettings", "perfcast.path");
  if (choice === RETRY) await vscode.commands.executeCommand("perfcast.restart");
}

export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops take turns, so that two quick restarts leave one server. */
  private turn = Promise.resolve();

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly middleware: Middleware,
  ) {}

  /** Never rejects: a failure is shown to the user. */
  restart(): Promise<void> {
    this.turn = this.stop()
      .then(() => this.start())
      .catch((error: unknown) => {
        this.log.error(messageOf(error));
        void reportFailure(error);
      });
    return this.turn;
  }

  stop(): Promise<void> {
    this.turn = this.turn
      .then(() => {
        const client = this.client;
        this.client = undefined;
        return client?.dispose();
      })
      .catch((error: unknown) => {
        this.log.warn(messageOf(error));
      });
    return this.turn;
  }

  /** Whether the server runs. If it is down, it gets one more try, which shows why it fails. */
  async ready(): Promise<boolean> {
    await this.turn;
    if (!this.client?.isRunning()) await this.restart();
    return this.client?.isRunning() ?? false;
  }

  /** A file's name as the server knows it. */
  nameOf(uri: vscode.Uri): string | undefined {
    return this.client?.code2ProtocolConverter.asUri(uri);
  }

  private async start(): Promise<void> {
    const command = await findProgram(settings().get("path", ""));
    const args = serverArguments();
    this.log.info(`Starting ${[command, ...args].join(" ")}`);
    this.client = new LanguageClient("perfcast", "perfcast", { command, args, options: { cwd: NEUTRAL_FOLDER } }, {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "c" })),
      initializationOptions: () => ({ perfcast: settings() }),
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: this.middleware,
    });
    await this.client.start();
  }
}
