import { type Browser, chromium, type Page } from "playwright-core";
import which from "which";

/** Headless Chromium: the one that CHROMIUM names, or the one on PATH. */
export async function launchBrowser(): Promise<Browser> {
  const names = [process.env.CHROMIUM || [], "chromium", "chromium-browser", "google-chrome"].flat();
  const executablePath = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error("there is no chromium on PATH. Install it, or set CHROMIUM to its program.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A headless page is never really out of sight, so it is told that it is. */
export async function setHidden(page: Page, hidden: boolean): Promise<void> {
  await page.evaluate(`Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"))`);
}
