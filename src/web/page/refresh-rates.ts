const cores = navigator.hardwareConcurrency;

/**
 * The browser often shares its cores with the model, and delaying one of the model's threads delays them all. So on a
 * small machine the map is drawn, and the timeline fetched, less often.
 */
export const REFRESH_RATES =
  cores <= 2
    ? { frameMs: 200, timelineMs: 5000 }
    : cores <= 4
      ? { frameMs: 50, timelineMs: 2000 }
      : { frameMs: 25, timelineMs: 1000 };
