import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Timeline } from "../../shapes.js";
import { colour, onResizeOrTheme } from "../theme.js";

const HEIGHT = 160;

/** The round and the length of a plan as they have changed, against the horizon. */
export function Trend({ rounds, horizon }: { rounds: Timeline["rounds"]; horizon: number }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot | undefined>(undefined);

  useEffect(() => {
    const element = box.current as HTMLDivElement;
    const plot = new uPlot(options(element.clientWidth), [[], [], [], []], element);
    chart.current = plot;
    const stop = onResizeOrTheme(element, () => plot.setSize({ width: element.clientWidth, height: HEIGHT }));
    return () => {
      stop();
      plot.destroy();
    };
  }, []);

  useEffect(() => {
    chart.current?.setData([
      rounds.map(({ tick }) => tick),
      rounds.map((one) => one.round_ticks),
      rounds.map((one) => one.plan_ticks),
      rounds.map(() => horizon),
    ]);
  }, [rounds, horizon]);

  return (
    <div
      ref={box}
      class="trend"
      role="img"
      aria-label="The round over time, against the length of a plan and the horizon"
    />
  );
}

function options(width: number): uPlot.Options {
  const axis: uPlot.Axis = {
    stroke: () => colour("quiet"),
    font: "11px system-ui, sans-serif",
    ticks: { show: false },
    grid: { stroke: () => colour("line"), width: 1 },
  };
  const line = { width: 2, points: { show: false } };
  return {
    width,
    height: HEIGHT,
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false }, y: { range: (_plot, _least, most) => [0, 1.15 * (most ?? 1)] } },
    axes: [
      { ...axis, size: 24, space: 80, grid: { show: false } },
      { ...axis, size: 46, space: 28 },
    ],
    series: [
      {},
      { ...line, stroke: () => colour("generate") },
      { ...line, stroke: () => colour("plan") },
      { ...line, stroke: () => colour("habit"), dash: [6, 4] },
    ],
  };
}
