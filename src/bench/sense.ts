// Does a character do what its situation calls for? A pair counts only if the first act is right on both of its sides.
import type { Step } from "../game/verbs.js";
import { stepSentence } from "../law/describe.js";
import { total } from "../measure/round.js";
import { spreadOf } from "../measure/spread.js";
import { isExpected, type Pair, SELF, type Situation } from "./cases.js";

/** Each player has this many pairs in its turn. Players may share a server, where every turn empties the prompt cache. */
const TURN_PAIRS = 5;

/** The first step that a player chose, or why its answer was refused, and how long it took. */
export type Move = { ms: number } & ({ step: Step } | { refused: string });

/** One way to choose. */
export type Player = (side: Situation, pair: Pair) => Promise<Move>;

export interface Score {
  pairs: number;
  right: number;
  /** The share of the pairs that picking options at random would get right. */
  chance: number;
}

export interface Miss {
  game: string;
  kind: string;
  about: string;
  /** `did` is the first act as a sentence, or why the answer was refused. */
  sides: { did: string; right: boolean; expected: string[] }[];
}

export interface Sense extends Score {
  by_kind: (Score & { name: string })[];
  by_game: (Score & { name: string })[];
  /** Single situations, of which a pair has two. */
  sides_right: number;
  sides_refused: number;
  /** The cost of one first choice. */
  median_ms: number;
  mean_ms: number;
  misses: Miss[];
}

interface Played {
  pair: Pair;
  moves: Move[];
  sides: Miss["sides"];
}

/** Gives each player's score, in their order. They take turns, so that noise falls on all alike. */
export async function scoreSense(
  players: readonly Player[],
  pairs: readonly Pair[],
  progress: (part: number) => void,
): Promise<Sense[]> {
  const entries = players.map((player) => ({ player, played: [] as Played[] }));
  const oneOfEachGame = [...new Map(pairs.map((pair) => [pair.game, pair])).values()];
  for (const player of players) for (const pair of oneOfEachGame) await player(blanked(pair.sides[0]), pair);

  let done = 0;
  for (let from = 0; from < pairs.length; from += TURN_PAIRS) {
    for (const { player, played } of entries) {
      for (const pair of pairs.slice(from, from + TURN_PAIRS)) {
        played.push(await play(player, pair));
        progress(++done / (pairs.length * players.length));
      }
    }
  }
  return entries.map(({ played }) => senseOf(played));
}

/** For warming up: it has the game's verbs, but no text that a timed call could then find in a cache. */
function blanked(side: Situation): Situation {
  const cast = side.cast.map((one) => (one.id === SELF ? { ...one, name: "Somebody", persona: "" } : one));
  return { ...side, cast, memories: [], view: { ...side.view, facts: {} } };
}

async function play(player: Player, pair: Pair): Promise<Played> {
  const { verbs } = pair.game;
  const played: Played = { pair, moves: [], sides: [] };
  for (const side of pair.sides) {
    const move = await player(side, pair);
    played.moves.push(move);
    played.sides.push({
      did: "step" in move ? stepSentence(move.step, verbs, side.cast, side.view) : move.refused,
      right: "step" in move && isExpected(move.step, side, verbs),
      expected: side.right.map(({ sentence }) => sentence),
    });
  }
  return played;
}

function senseOf(played: readonly Played[]): Sense {
  const by = (nameOf: (pair: Pair) => string): Sense["by_kind"] =>
    [...new Set(played.map(({ pair }) => nameOf(pair)))].map((name) => ({
      name,
      ...scoreOf(played.filter(({ pair }) => nameOf(pair) === name)),
    }));
  const moves = played.flatMap((one) => one.moves);
  const times = moves.map(({ ms }) => ms);
  return {
    ...scoreOf(played),
    by_kind: by(({ kind }) => kind),
    by_game: by(({ game }) => game.game),
    sides_right: played.flatMap(({ sides }) => sides).filter(({ right }) => right).length,
    sides_refused: moves.filter((move) => "refused" in move).length,
    median_ms: spreadOf(times)?.median ?? 0,
    mean_ms: total(times) / times.length,
    misses: played
      .filter((one) => !isRight(one))
      .map(({ pair: { game, kind, about }, sides }) => ({ game: game.game, kind, about, sides })),
  };
}

function scoreOf(played: readonly Played[]): Score {
  const chances = played.map(({ pair }) =>
    pair.sides.reduce((chance, { right, options }) => (chance * right.length) / options.length, 1),
  );
  return { pairs: played.length, right: played.filter(isRight).length, chance: total(chances) / played.length };
}

function isRight({ sides }: Played): boolean {
  return sides.every(({ right }) => right);
}
