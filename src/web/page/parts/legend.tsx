import type { VNode } from "preact";

export function Legend({ keys }: { keys: readonly { label: string; tone: string }[] }): VNode {
  return (
    <ul class="legend">
      {keys.map(({ label, tone }) => (
        <li key={label}>
          <i class="dot" data-tone={tone} />
          {label}
        </li>
      ))}
    </ul>
  );
}
