// The button that switches between light and dark. Until it is pressed, the system decides.

import { button } from "./widgets.js";

export function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const element = button("◐", () => apply(root.dataset.theme !== "dark", true), "Dark theme");
  let isChosen = false;

  /** @param {boolean} isDark @param {boolean} byUser */
  function apply(isDark, byUser) {
    if (isChosen && !byUser) return;
    isChosen = byUser;
    root.dataset.theme = isDark ? "dark" : "light";
    element.setAttribute("aria-pressed", String(isDark));
  }

  system.addEventListener("change", () => apply(system.matches, false));
  apply(system.matches, false);
  return element;
}
