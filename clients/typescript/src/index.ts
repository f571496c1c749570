export type { Grant } from './approval.ts';
export { KidgloveError, type ErrorCode } from './error.ts';
export type { ToolArgs, ToolData } from './schemas.ts';
export type { InvokeOptions, Result, Tool } from './tool.ts';
export { Toolkit, type ConnectOptions, type StartOptions } from './toolkit.ts';
export { withTransaction, type Transaction } from './transaction.ts';
