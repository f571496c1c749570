import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ElicitRequestSchema, type CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { answer, type Approval } from './approval.ts';
import { KidgloveError, parseError } from './error.ts';
import type { InvokeOptions, Result, Tool } from './tool.ts';

// The SDK's minute is too short to pull an image or to wait for a person's approval.
const silenceMs = 60 * 60 * 1000;

/** One MCP connection. It keeps the SDK's types and errors out of the package's API. */
export class Session {
  readonly #client: Client;
  readonly #transport: Transport;
  readonly #hint: (cause: unknown) => string;
  readonly #calls = new Set<AbortController>();
  #closing: Promise<void> | undefined;

  /** `hint` says what else is known about a failure of the transport. */
  constructor(transport: Transport, hint: (cause: unknown) => string, { approve, grant }: Approval) {
    this.#transport = transport;
    this.#hint = hint;
    const answers = Boolean(approve ?? grant);
    this.#client = new Client(
      { name: 'kidglove-typescript', version: '0.2.0' },
      { capabilities: answers ? { elicitation: { form: {} } } : {} },
    );
    if (answers) {
      this.#client.setRequestHandler(ElicitRequestSchema, ({ params }) => answer({ approve, grant }, params));
    }
  }

  /** Connects and returns the server's tools. `failure` starts the message if it cannot. */
  async open(failure: string): Promise<Tool[]> {
    let listed;
    try {
      await this.#client.connect(this.#transport, { timeout: silenceMs });
      listed = (await this.#client.listTools()).tools;
    } catch (cause) {
      await this.close();
      throw this.#broken(failure, cause);
    }
    if (listed.some((tool) => !tool.outputSchema)) {
      await this.close();
      throw new KidgloveError('unsupported', 'the server gives no data with its results; start it with --structured');
    }
    this.#watch();
    return listed.map(({ name, description = '', inputSchema }) => ({
      name,
      description,
      inputSchema,
      invoke: (args, options = {}) => this.#call(name, args, options),
    }));
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#hangUp());
  }

  async #hangUp(): Promise<void> {
    const transport: Transport & { terminateSession?: () => Promise<void> } = this.#transport;
    // An HTTP server is told, so that it frees the session; one that is gone or stuck is not waited for.
    await Promise.race([
      transport.terminateSession?.().catch(() => undefined),
      new Promise((resolve) => setTimeout(resolve, 2000).unref()),
    ]);
    await this.#client.close();
  }

  // The SDK only reports a broken HTTP stream, and would leave the calls on it waiting.
  #watch(): void {
    this.#client.onerror = (error) => {
      if (error.message.startsWith('SSE stream disconnected') && !this.#closing) {
        for (const call of this.#calls) call.abort(error);
      }
    };
  }

  async #call(name: string, args: Record<string, unknown>, { signal, onProgress }: InvokeOptions): Promise<Result> {
    signal?.throwIfAborted();
    if (this.#closing) throw new KidgloveError('connection', 'the toolkit is closed; start or connect another');
    // The SDK never takes its listener off a signal, so it gets one that lasts for this call only.
    const call = new AbortController();
    const abort = () => {
      call.abort();
    };
    signal?.addEventListener('abort', abort);
    this.#calls.add(call);
    let reply;
    try {
      reply = await this.#client.callTool({ name, arguments: args }, undefined, {
        signal: call.signal,
        timeout: silenceMs,
        resetTimeoutOnProgress: true,
        onprogress: ({ message = '', progress }) => onProgress?.(message, progress),
      });
    } catch (cause) {
      signal?.throwIfAborted();
      if (cause instanceof StreamableHTTPError && cause.code === 413) {
        throw new KidgloveError('too_large', 'the call is over the limit; send the content in parts, with append', { cause });
      }
      throw this.#broken(`${name} got no answer, so look whether it happened before you repeat it`, cause);
    } finally {
      signal?.removeEventListener('abort', abort);
      this.#calls.delete(call);
    }
    return resultOf(reply as CallToolResult);
  }

  #broken(what: string, cause: unknown): KidgloveError {
    const why = cause instanceof Error ? cause.message : String(cause);
    return new KidgloveError('connection', `${what}: ${why}\n${this.#hint(cause)}`.trimEnd(), { cause });
  }
}

function resultOf({ content, isError, structuredContent = {} }: CallToolResult): Result {
  const text = content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  if (isError) throw parseError(text);
  const images = content.flatMap((part) =>
    part.type === 'image' ? [{ mediaType: part.mimeType, base64: part.data }] : [],
  );
  const [image] = images;
  return { data: structuredContent, text, ...(image && { image, images }) };
}
