// Tabs for the scopes, and the mark on the section in view.

import { h } from "pancan/dom";

function makeTabs(box) {
  const panels = [...box.children];
  const select = (chosen) =>
    panels.forEach((panel, index) => {
      panel.classList.toggle("current", panel === chosen);
      buttons[index].ariaPressed = panel === chosen;
    });
  const buttons = panels.map((panel) =>
    h(
      "button",
      { type: "button", onclick: () => select(panel) },
      panel.querySelector("h3 .scope").cloneNode(true),
    ),
  );
  box.prepend(h("div", { className: "tab-list" }, buttons));
  select(panels[0]);

  function followAddress() {
    const named = panels.find((panel) => location.hash === `#${panel.id}`);
    if (!named) return;
    select(named);
    named.scrollIntoView();
  }
  addEventListener("hashchange", followAddress);
  followAddress();
}

export function startNavigation() {
  document.querySelectorAll(".tabs").forEach(makeTabs);
  const mark = ({ target, isIntersecting }) =>
    document.querySelector(`nav a[href="#${target.id}"]`).classList.toggle("current", isIntersecting);
  const observer = new IntersectionObserver((entries) => entries.forEach(mark), {
    rootMargin: "-30% 0px -70% 0px",
  });
  document.querySelectorAll("section").forEach((section) => observer.observe(section));
}
