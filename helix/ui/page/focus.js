// When the focused control goes, the focus goes to the nearest thing that the user came from.

import { place } from "./state.js";

let last; // the element that had the focus
let opener; // the last one outside the panel and the dialog

addEventListener("focusin", ({ target }) => {
  last = target;
  if (!target.closest("#entry, dialog, #message")) opener = target;
});

/** A row's button is never succeeded by the next row's, where Enter would act on another entry. */
function recoverFocus() {
  if (document.activeElement !== document.body || !last || last.isConnected) return;
  const isReturning = opener?.isConnected && !opener.matches("input");
  const next =
    document.getElementById("entry") ?? (isReturning ? opener : document.getElementById(place().view));
  next?.focus({ preventScroll: true });
}

new MutationObserver(recoverFocus).observe(document.body, { childList: true, subtree: true });
