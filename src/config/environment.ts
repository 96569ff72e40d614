import { Misuse } from "../base/errors.js";

export type Environment = Record<string, string | undefined>;

export const USUAL_DATA = ".firstlight";

/**
 * Where the world is kept. A folder that is named wins, since DATABASE_URL may be meant for another program.
 * A message never repeats a URL, which may hold a password.
 */
export function placeFrom(
  data: string | undefined,
  env: Environment,
): { data: string; databaseUrl?: string; redisUrl?: string } {
  if (data !== undefined) return { data };
  const databaseUrl = urlIn(env, "DATABASE_URL", ["postgres", "postgresql"]);
  const redisUrl = urlIn(env, "REDIS_URL", ["redis", "rediss"]);
  if (redisUrl && !databaseUrl)
    throw new Misuse(
      "REDIS_URL is set and DATABASE_URL is not. Set both, or unset REDIS_URL to use the embedded store.",
    );
  return { data: USUAL_DATA, databaseUrl, redisUrl };
}

function urlIn(env: Environment, name: string, schemes: readonly string[]): string | undefined {
  const url = env[name]?.trim();
  if (!url) return undefined;
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  // An @ after the host means that an unescaped / ? or # in the password cut the URL's authority short.
  if (
    parsed &&
    schemes.includes(parsed.protocol.slice(0, -1)) &&
    !(parsed.pathname + parsed.hash).includes("@") &&
    !/^\?[^=]*@/.test(parsed.search)
  )
    return url;
  throw new Misuse(
    `${name} is not a URL of the form ${schemes[0]}://user:password@host:port. Percent-encode any / ? # or @ in the password.`,
  );
}
