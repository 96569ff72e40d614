import type { VNode } from "preact";
import type { Stream } from "../data/stream.js";
import { count, sentence } from "../format.js";

/** What is wrong, with its cause and its fix, or why nothing is moving. */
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
  return (
    <>
      {now.trouble && (
        <div class="banner" role="alert">
          <div>
            {now.no_model && <b>There is no model to ask, so everybody lives by habit.</b>}
            <p>{sentence(now.trouble)}</p>
          </div>
          {now.no_model && hello.day && (
            <a class="button primary" href="day/">
              Watch a recorded day
            </a>
          )}
        </div>
      )}
      {now.waiting_for_game && (
        <div class="banner calm" role="status">
          <p>
            <b>Waiting for {hello.game.name}.</b> The world stands at tick {count(now.tick)} until the game's client, or
            its own loop, sends the next one.
          </p>
        </div>
      )}
    </>
  );
}
