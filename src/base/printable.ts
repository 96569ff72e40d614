const STEERS_A_TERMINAL = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Text from a user or a model as one line that cannot move the cursor, recolour or reorder a terminal. */
export function printable(text: string): string {
  return text.replace(STEERS_A_TERMINAL, (unit) =>
    unit === "\n" ? "\\n" : `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
