import { z } from "zod";

/** A time that a server reports. Nonsense reads as zero: a bad figure is no reason to lose an answer. */
export const duration = z.number().nonnegative().catch(0);

/** A count that fits a Postgres `integer`, whatever the server says. */
export const tokens = duration.transform((count) => Math.min(Math.round(count), 2 ** 31 - 1));

/** Text that a server may leave out. Empty reads as absent. */
export const optionalText = z.string().min(1).optional().catch(undefined);
