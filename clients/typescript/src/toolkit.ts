/// <reference lib="esnext.disposable" preserve="true" />
import type { Readable } from 'node:stream';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Approval } from './approval.ts';
import { KidgloveError } from './error.ts';
import type { ToolArgs, ToolData } from './schemas.ts';
import { Session } from './session.ts';
import type { Tool } from './tool.ts';

export interface StartOptions extends Approval {
  /** The folder to work in. By default the current one. */
  workspace?: string;
  /** `local` (the default), `memory`, `docker://IMAGE`, `podman://IMAGE` or `k8s://NAMESPACE/IMAGE`. */
  backend?: string;
  /** Further flags of `kidglove mcp`, such as `['--deny', 'secrets/']`. */
  args?: readonly string[];
  /** Laid over this process's environment, which the binary inherits. */
  env?: Record<string, string | undefined>;
  /** By default `$KIDGLOVE`, or else `kidglove` on the `PATH`. */
  binary?: string;
}

export interface ConnectOptions extends Approval {
  /** The server's `KIDGLOVE_TOKEN`. */
  token?: string;
}

const keptStderrChars = 4000;
const maxReplyBytes = 256 << 20; // the SDK's 10 MiB would end the session on a large image

/** The tools of one workspace. Close it when you are done. */
export class Toolkit implements AsyncDisposable {
  /** All that the server offers. */
  readonly tools: readonly Tool[];
  readonly #session: Session;

  private constructor(session: Session, tools: Tool[]) {
    this.#session = session;
    this.tools = tools;
  }

  /** Starts the binary as a child process. */
  static async start(options: StartOptions = {}): Promise<Toolkit> {
    const { workspace, backend, args = [], env, binary = process.env.KIDGLOVE || 'kidglove' } = options;
    const transport = new StdioClientTransport({
      command: binary,
      args: [
        'mcp',
        '--structured',
        ...(workspace === undefined ? [] : [`--workspace=${workspace}`]),
        ...(backend === undefined ? [] : [`--backend=${backend}`]),
        ...args,
      ],
      // The SDK's few variables would lose the state folder, DOCKER_HOST and KUBECONFIG. Node drops undefined ones.
      env: { ...process.env, ...env } as Record<string, string>,
      stderr: 'pipe',
      maxBufferSize: maxReplyBytes,
    });
    let stderr = '';
    (transport.stderr as Readable).setEncoding('utf8').on('data', (chunk: string) => {
      stderr = (stderr + chunk).slice(-keptStderrChars);
    });
    const hint = (cause: unknown) =>
      cause instanceof Error && 'code' in cause && cause.code === 'ENOENT'
        ? 'Put kidglove on the PATH, or give its path in the binary option or in $KIDGLOVE.'
        : stderr;
    const session = new Session(transport, hint, options);
    return new Toolkit(session, await session.open(`cannot start ${binary}`));
  }

  /** Connects to a running `kidglove mcp --structured --http ADDR`. The URL ends in `/mcp`. */
  static async connect(url: string | URL, { token, ...approval }: ConnectOptions = {}): Promise<Toolkit> {
    const address = URL.parse(String(url));
    if (!address?.protocol.startsWith('http')) {
      throw new KidgloveError('invalid_argument', `${String(url)} is not a URL like http://127.0.0.1:8080/mcp`);
    }
    const transport = new StreamableHTTPClientTransport(address, {
      requestInit: { headers: token ? { Authorization: `Bearer ${token}` } : {} },
      // No standing GET stream: the server has nothing to say on it, and fetch would break it when it idles.
      fetch: async (to, init) => (init?.method === 'GET' ? new Response(null, { status: 405 }) : fetch(to, init)),
    });
    const session = new Session(transport, httpHint, approval);
    return new Toolkit(session, await session.open(`cannot connect to ${address.origin}${address.pathname}`));
  }

  /** A name that is known when you compile gives typed arguments and data. */
  getTool<Name extends keyof ToolArgs>(name: Name): Tool<ToolArgs[Name], ToolData[Name]>;
  /** For a name that a model chose. A misspelt literal does not compile. */
  getTool<Name extends string>(name: Name & (string extends Name ? unknown : never)): Tool;
  getTool(name: string): unknown {
    const tool = this.tools.find((offered) => offered.name === name);
    if (tool) return tool;
    const names = this.tools.map((offered) => offered.name).join(', ');
    throw new KidgloveError('invalid_argument', `the server has no tool ${JSON.stringify(name)}; it offers ${names}`);
  }

  /** Ends the child process or leaves the server. Closing again does nothing. */
  close(): Promise<void> {
    return this.#session.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function httpHint(cause: unknown): string {
  if (cause instanceof StreamableHTTPError && cause.code === 401) {
    return "Give the server's KIDGLOVE_TOKEN in the token option.";
  }
  // Behind fetch's "fetch failed" is the system's reason.
  return cause instanceof Error && cause.cause instanceof Error ? cause.cause.message : '';
}
