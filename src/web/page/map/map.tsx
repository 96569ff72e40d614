import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Terrain } from "../../../sim/scene.js";
import type { Standing } from "../../shapes.js";
import { link } from "../data/route.js";
import { STATES } from "../format.js";
import { Legend } from "../parts/badges.js";
import { type Painter, startPainter } from "./painter.js";

interface Props {
  terrain: object;
  standings: Standing[];
  chosen: number | undefined;
}

export function VillageMap({ standings, chosen, ...props }: Props): VNode {
  const terrain = props.terrain as Terrain;
  const canvas = useRef<HTMLCanvasElement>(null);
  const painter = useRef<Painter | undefined>(undefined);

  useEffect(() => {
    painter.current = startPainter(canvas.current as HTMLCanvasElement, terrain);
    return painter.current.stop;
  }, [terrain]);
  useEffect(() => painter.current?.show({ standings: new Map(standings.map((one) => [one.id, one])), chosen }));

  const under = ({ offsetX: x, offsetY: y }: MouseEvent): number | undefined => painter.current?.figureAt({ x, y })?.id;
  const keys = Object.entries(STATES).flatMap(([state, { label, tone }]) => {
    const many = standings.filter((one) => one.state === state).length;
    return many > 0 ? { label: `${many} ${state === "busy" ? "feeding" : label}`, tone } : [];
  });
  return (
    <section class="card map" aria-label="Map">
      <div class="ground" style={{ "--shape": terrain.width / terrain.height }}>
        <canvas
          ref={canvas}
          aria-label="The village. The list beside it has the same villagers."
          onClick={(event) => location.assign(link("village", under(event)))}
          onMouseMove={(event) => event.currentTarget.classList.toggle("pointing", under(event) !== undefined)}
        />
      </div>
      <Legend keys={keys} />
    </section>
  );
}
