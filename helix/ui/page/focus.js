// When the focused control goes, the focus goes to the nearest thing that the user came from.

let last; // the element that had the focus
let opener; // the last one outside the panel and the dialog
let nextRow; // the row beside the opener's

addEventListener("focusin", ({ target }) => {
  last = target;
  if (target.closest("#entry, dialog, #message")) return;
  const row = target.closest("article");
  [opener, nextRow] = [target, row?.nextElementSibling ?? row?.previousElementSibling];
});

/** The next row takes the focus as a whole, since on its button Enter would act on another entry. */
function recoverFocus() {
  if (document.activeElement !== document.body || !last || last.isConnected) return;
  const wanted = [document.getElementById("entry"), opener, nextRow, document.querySelector("main")];
  wanted.find((each) => each?.isConnected && !each.matches("input"))?.focus({ preventScroll: true });
}

new MutationObserver(recoverFocus).observe(document.body, { childList: true, subtree: true });
