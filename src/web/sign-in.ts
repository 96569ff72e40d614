const STYLE = `
  body { display: grid; place-items: center; min-height: 90vh; margin: 0; font: 14px/1.5 system-ui, sans-serif }
  form { display: grid; gap: 12px; width: min(320px, 100vw - 32px) }
  h1, p { margin: 0 }
  input, button { padding: 8px 12px; border: 1px solid GrayText; border-radius: 8px; font: inherit }
  [role="alert"] { color: #e0507e }`;

/**
 * What a browser is shown in place of any page until it has the cookie. It loads nothing, since every file needs the
 * token too. The form asks for the same address again with `?token=`, so a link still leads where it pointed.
 */
export function signInPage({ wrongToken }: { wrongToken: boolean }): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>Sign in to Firstlight</title>
<style>${STYLE}</style>
<form>
  <h1>Firstlight</h1>
  <label for="token">Enter the FIRSTLIGHT_TOKEN that this world was started with.</label>
  <input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
  ${wrongToken ? '<p role="alert">That is not its token.</p>' : ""}
  <button>Sign in</button>
</form>
</html>`;
}
