import type { ElicitRequest, ElicitResult } from '@modelcontextprotocol/sdk/types.js';

/** Grants a command's needs for that command, for as long as the server runs, or not at all. */
export type Grant = 'once' | 'run' | 'refuse';

/** Who answers the server's questions. */
export interface Approval {
  /** Is asked about each command that needs approval. Without it such a command is `denied`. */
  approve?: (question: string) => boolean | Promise<boolean>;
  /** Is asked about a command whose `needs` go beyond the sandbox. Without it such a command is `denied`. */
  grant?: (question: string) => Grant | Promise<Grant>;
}

/** Fills in the server's form. `approve` is never asked about needs, since it may say yes to everything. */
export async function answer({ approve, grant }: Approval, request: ElicitRequest['params']): Promise<ElicitResult> {
  const aboutNeeds = 'requestedSchema' in request && 'remember' in request.requestedSchema.properties;
  // From JavaScript a callback may return anything, and "no" must not pass for a yes.
  const said: unknown = await (aboutNeeds ? grant : approve)?.(request.message);
  if (aboutNeeds && (said === 'once' || said === 'run')) {
    return { action: 'accept', content: { approve: true, remember: said === 'run' } };
  }
  if (!aboutNeeds && said === true) return { action: 'accept', content: { approve: true } };
  return { action: 'decline' };
}
