import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { describeHistory } from "../../measure/history.js";
import { useRoute } from "./data/route.js";
import { useStream } from "./data/stream.js";
import { Banner } from "./parts/banner.js";
import { Controls, Scrubber } from "./parts/controls.js";
import { Headline } from "./parts/headline.js";
import { Masthead } from "./parts/masthead.js";
import { LedgerView } from "./views/ledger.js";
import { QueueView } from "./views/queue.js";
import { SocietyView } from "./views/society.js";
import { VillageView } from "./views/village.js";

const VIEWS = { village: VillageView, society: SocietyView, ledger: LedgerView, queue: QueueView };

export function App(): VNode {
  const route = useRoute();
  const { hello, now, lost } = useStream();
  const View = VIEWS[route.view];
  useEffect(() => {
    if (hello) document.title = `${hello.game.name} · Firstlight`;
  }, [hello]);
  return (
    // While the server is away, this disables every control on the page.
    <fieldset class="page" disabled={lost}>
      <Masthead view={route.view} hello={hello}>
        {now && <Controls now={now} />}
      </Masthead>
      <main>
        <Banner hello={hello} now={now} lost={lost} />
        {hello && now && (
          <>
            {hello.recording && <Scrubber recording={hello.recording} nested={hello.nested} tick={now.tick} />}
            {now.history.id > 1 && <p class="quiet">This is {describeHistory(now.history)}.</p>}
            <Headline now={now} />
            {/* With the key, nothing that was fetched in one history is shown in the next. */}
            <View key={now.history.id} hello={hello} now={now} route={route} />
          </>
        )}
      </main>
    </fieldset>
  );
}
