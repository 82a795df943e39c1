// A classic script, so that the chosen theme is set before the first paint.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  const wear = () => {
    const look = localStorage.getItem("look") ?? "";
    const seasons = ["winter", "spring", "summer", "autumn"];
    root.dataset.look =
      look === "season" ? seasons[Math.floor((new Date().getMonth() + 1) / 3) % 4] : look;
    return look;
  };
  wear();
  document.addEventListener("DOMContentLoaded", () => {
    const menu = document.querySelector("select#look");
    if (!(menu instanceof HTMLSelectElement)) return;
    menu.value = wear();
    menu.addEventListener("change", () => {
      localStorage.setItem("look", menu.value);
      wear();
    });
  });
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("#theme"))) return;
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : system.matches;
    // Choosing what the system already has goes back to following it.
    root.dataset.theme = dark === system.matches ? (dark ? "light" : "dark") : "";
    localStorage.setItem("theme", root.dataset.theme);
  });
}
