// Uses a report as a reader would, and leaves what it saw as JSON in an element called "seen".
"use strict";

(function drive() {
  const one = (selector) => document.querySelector(selector);
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const names = () => texts("#rows .row > :first-child");
  const sortBy = (title) => [...document.querySelectorAll("#head button")].find((each) => each.textContent === title).click();
  const seen = { first: names()[0], rows: names().length, count: one("#count").textContent };
  seen.findings = texts(".finding").join("\n");
  seen.source = texts(".line").join("\n");
  seen.command = one("#command").textContent;
  seen.warnings = texts("#warnings p").join("\n");
  seen.headings = texts("#head button").join("|");
  seen.table = [...document.querySelectorAll("#rows .row")].map((row) => [...row.children].map((cell) => cell.textContent).join("|"));
  seen.edges = document.querySelectorAll("svg > path").length;
  seen.paper = getComputedStyle(document.body).backgroundColor;
  sortBy("Function");
  sortBy("Function");
  seen.last = names()[0];
  one("#table").scrollTop = 1e9;
  one("#table").dispatchEvent(new Event("scroll"));
  seen.bottom = names().pop();
  one("#filter").value = decodeURIComponent(location.hash.slice(1));
  one("#filter").dispatchEvent(new Event("input"));
  seen.filtered = one("#count").textContent;
  one("#rows .row").click();
  seen.chosen = one("h2").textContent;
  seen.injected = document.querySelectorAll("img").length + (window.injected ?? 0);
  document.body.replaceChildren(Object.assign(document.createElement("pre"), { id: "seen", textContent: encodeURIComponent(JSON.stringify(seen)) }));
})();
