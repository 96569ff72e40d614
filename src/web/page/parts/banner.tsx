import type { VNode } from "preact";
import type { Stream } from "../data/stream.js";
import { sentence } from "../format.js";

/** Trouble, with its cause and its fix. */
export function Banner({ hello, now, lost }: Stream): VNode | null {
  if (lost) {
    return (
      <div class="banner" role="alert">
        <p>
          <b>Firstlight is not answering.</b> Start it again, and this page will carry on by itself.
        </p>
      </div>
    );
  }
  if (!hello || !now) return <p class="empty">Opening the world…</p>;
  if (!now.trouble) return null;
  return (
    <div class="banner" role="alert">
      <div>
        {now.no_model && <b>There is no model to ask, so everybody lives by habit.</b>}
        <p>{sentence(now.trouble)}</p>
        {now.no_model && !now.trouble.includes(hello.install) && <p>No Ollama yet? {hello.install}</p>}
      </div>
      {now.no_model && hello.day && (
        <a class="button primary" href="day/">
          Watch a recorded day
        </a>
      )}
    </div>
  );
}
