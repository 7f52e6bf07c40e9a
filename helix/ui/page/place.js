// Where the user is. The address holds it, so that a reload, a link and Back all lead there.

const read = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const NEW_NOTE = "new";
export const defaults = { project: "", view: "memory", query: "", scope: "", entry: "", days: "7", theme: "" };
export const place = () => ({ ...defaults, ...read() });

/** Typing a query is not worth a step in the history. */
export function go(changes) {
  const kept = Object.entries({ ...read(), ...changes }).filter(([, value]) => value);
  const address = `#${new URLSearchParams(kept)}`;
  if (address !== location.hash) history["query" in changes ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new CustomEvent("moved", { detail: changes }));
}

addEventListener("popstate", () => dispatchEvent(new CustomEvent("moved", { detail: {} })));
