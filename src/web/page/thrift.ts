const cores = navigator.hardwareConcurrency;

/**
 * The page often shares its cores with the model, whose threads all wait for any one that is held up. So a small
 * machine draws the map, and reads the timeline, less often.
 */
export const THRIFT =
  cores <= 2
    ? { frameMs: 200, timelineMs: 5000 }
    : cores <= 4
      ? { frameMs: 50, timelineMs: 2000 }
      : { frameMs: 25, timelineMs: 1000 };
