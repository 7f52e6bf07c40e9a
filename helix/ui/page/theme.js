// Light or dark. A cookie keeps the choice, since only that outlives a change of the server's port.

const KEPT_SECONDS = 400 * 24 * 3600; // browsers allow no longer
const root = document.documentElement;

root.dataset.theme = document.cookie.match(/\bhelix-theme=(light|dark)/)?.[1] ?? "";

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  document.cookie = `helix-theme=${root.dataset.theme}; max-age=${KEPT_SECONDS}; path=/; samesite=strict`;
}
