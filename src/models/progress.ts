/** Slow work under way, in bytes. A task with no total is a plain notice. */
export interface Progress {
  task: string;
  done?: number;
  total?: number;
}

export type Report = (event: Progress) => void;
