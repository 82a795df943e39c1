// The server's schemas come from `make types`. Only what has no schema is written here.
import type { Record as RunRecord } from "../../build/schemas.js";

export type * from "../../build/schemas.js";
export type { RunRecord };

export interface Frame {
  record: RunRecord | null;
  words: { key: [string, number, string]; text: string; thinking: string; append: boolean }[];
}
