// The page of a run, by mouse and by keyboard.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { focusedText, isInView, LAPTOP, lineOf, pageTest, PHONE, press, rowNames, run, shell, textOf, WALK, ZOOMED } from "./pages.js";

const findings = run.functions.flatMap((each) => each.findings.map((finding) => ({ ...finding, name: each.name })))
  .sort((a, b) => b.program_gain.low - a.program_gain.low);
const tab = (page, name) => page.locator("header").getByRole("link", { name });
const hotRow = ".source .row.chosen";

for (const device of [LAPTOP, PHONE]) {
  pageTest("it opens on the command, the total and the ranked findings", "run.html", device, async (page) => {
    const text = await textOf(page, "main");
    assert.match(text, /^\$ \.\/app '<img src=x>'/);
    assert.ok(text.includes(`${(run.total.cycles + run.total.kernel_cycles).toLocaleString("en")} cycles`));
    assert.match(text, /Simulated on a model/);
    assert.match(await textOf(page, "article"), new RegExp(`^1\\. ${findings[0].rule} in ${findings[0].name}[^]*faster, for the whole run`));
    assert.ok(await isInView(page, "article"));
  });

  pageTest("no view is wider than the screen, and no name is cut", "run.html", device, async (page) => {
    for (const name of ["Summary", "Findings", "Lines", "Flame graph", "Data", "Functions"]) {
      await tab(page, name).click();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), device.viewport.width, name);
    }
    const table = page.locator(".scrolls");
    assert.equal(await table.evaluate((node) => node.scrollWidth - node.clientWidth), 0);
    assert.ok((await rowNames(page)).includes(WALK));
    assert.match(await textOf(page, "tbody tr:has(a:text-is('pick'))"), /Bad Spec/);
  });

  pageTest("a function has an address, and Back returns to the filtered table", "run.html#view=functions", device, async (page) => {
    await page.locator("#filter").fill("find_co");
    assert.deepEqual(await rowNames(page), ["find_comma", "find_colon"]);
    await page.getByRole("link", { name: "find_colon" }).click();
    assert.match(page.url(), /#function=find_colon/);
    await page.reload();
    assert.match(await textOf(page, "h2"), /^find_colon/);
    await page.goBack();
    assert.equal(await page.locator("#filter").inputValue(), "find_co");
    assert.deepEqual(await rowNames(page), ["find_comma", "find_colon"]);
    assert.equal(await focusedText(page), "find_colon");
  });

  pageTest("the keyboard goes from the filter to the hot line, and on through the source", "run.html", device, async (page) => {
    await press(page, "/", ..."pick", "Enter");
    assert.match(await focusedText(page), /(Front-End|Bad Spec) \d+%[^]*if \(draw\(\) & 64\)/);
    assert.ok(await isInView(page, hotRow));
    await press(page, "ArrowDown");
    assert.match(await focusedText(page), /\*kept = i/);
    assert.match(page.url(), new RegExp(`line=${lineOf("*kept = i")}`));
    assert.match(await textOf(page, ".assembly .row.chosen"), /mov/);
    await press(page, "ArrowUp", "h");
    assert.match(await focusedText(page), /Bad Spec \d+%[^]*(sum \+= i|kept = i)/);
  });

  pageTest("the arrow keys go through the table", "run.html#view=functions", device, async (page) => {
    const names = await rowNames(page);
    await press(page, "/", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter");
    assert.ok((await textOf(page, "h2")).startsWith(names[1]));
  });

  pageTest("a finding opens on its line, and leads to the next", "run.html#view=findings", device, async (page) => {
    assert.equal(await page.locator("article").count(), findings.length);
    await page.locator("article a").first().click();
    for (const [rank, step] of [[0, () => page.locator("#next").click()], [1, () => press(page, "n")], [2, () => press(page, "p")], [1, () => {}]]) {
      assert.equal(await page.locator(hotRow).getAttribute("data-line"), `${findings[rank].line}`);
      assert.ok(await isInView(page, `.source article:has-text('${rank + 1}. ${findings[rank].rule}')`));
      await step();
    }
  });

  pageTest("callers lead to each other, and to their lines", "run.html#function=find_comma", device, async (page) => {
    await page.locator(".source .call a").first().click();
    await page.getByRole("link", { name: "Callers and callees" }).click();
    assert.match(await textOf(page, "tbody"), /find_comma[^]*9,000[^]*find_colon[^]*3,000/);
    await page.getByRole("link", { name: `.c:${lineOf("i % 2")}` }).click();
    assert.match(await textOf(page, hotRow), /strchr\(text \+ i % 2/);
  });

  pageTest("the flame graph zooms by mouse and by keyboard", "run.html#view=flame", device, async (page) => {
    const frame = (name) => page.locator(`#flames g[name='${name}'] rect`);
    const width = async (name) => frame(name).getAttribute("width");
    await frame("pick").click();
    assert.match(await textOf(page, "#frame"), /^pick: .* 6 calls/);
    await page.waitForFunction(() => document.querySelectorAll("#flames g[name^=walk]").length === 0);
    assert.equal(await width("pick"), await width("main"));
    await page.goBack();
    await page.locator("#flames g[name^=walk]").waitFor();
    assert.notEqual(await frame("pick").getAttribute("fill"), await page.locator("#flames g[name^=walk] rect").getAttribute("fill"));
    await press(page, "/", ..."find_comma", "Enter", "ArrowDown");
    assert.match(await textOf(page, "#frame"), /^__strchr.* 9,000 calls/);
    await press(page, "ArrowUp", "Enter");
    await page.getByRole("link", { name: "Zoom out" }).waitFor();
    await press(page, "o");
    assert.match(await textOf(page, "h2"), /^find_comma/);
  });
}

pageTest("the header leaves room for the table", "run.html#view=functions", ZOOMED, async (page) => {
  assert.ok(await isInView(page, "tbody tr:nth-child(4) td"));
  await page.mouse.wheel(0, 200);
  await page.waitForFunction(() => document.querySelector("header").getBoundingClientRect().bottom < 0);
});

pageTest("after a sort the order of importance comes back", "run.html#view=functions", LAPTOP, async (page) => {
  const names = await rowNames(page);
  await page.getByRole("button", { name: "Bad Spec" }).click();
  assert.notDeepEqual(await rowNames(page), names);
  await page.getByRole("link", { name: "Order by importance" }).click();
  assert.deepEqual(await rowNames(page), names);
  await page.getByRole("button", { name: "Own" }).focus();
  await press(page, "Enter", "Enter");
  assert.equal(await page.locator("[aria-sort]").getAttribute("aria-sort"), "ascending");
  await press(page, "Enter");
  assert.deepEqual(await rowNames(page), names);
});

pageTest("assembly stands beside the source, with its loops and rates", "run.html#function=pick", LAPTOP, async (page) => {
  const [source, assembly] = await Promise.all([".source", ".assembly"].map((pane) => page.locator(pane).boundingBox()));
  assert.ok(source.y === assembly.y && source.x + source.width <= assembly.x);
  assert.match(await textOf(page, ".assembly"), /Mispred[^]*loop/);
  assert.match(await textOf(page, ".assembly .row.chosen:has-text('50%'):has(.loop)"), /360K\s+50%\s+\w+\s+j/);
  await page.locator(".assembly .row:has-text('ret')").last().click();
  assert.notEqual(await page.locator(hotRow).getAttribute("data-line"), `${lineOf("draw() & 64")}`);
  await page.getByRole("link", { name: "Control flow" }).click();
  assert.ok(await page.locator(".flow svg > path").count() >= 5);
});

pageTest("a stall's filter keeps a function that has a finding of that stall", () => {
  const other = structuredClone(run);
  other.functions.find((each) => each.name === "pick").findings[0].rule = "taken-branches";
  return show(other, "");
}, LAPTOP, async (page) => {
  await tab(page, "Functions").click();
  await page.locator("#stall").selectOption("Front-End");
  const names = await rowNames(page);
  assert.ok(names.includes("pick") && !names.includes(WALK));
});

function show(result, options) {
  writeFileSync("other.json", JSON.stringify(result));
  shell(`perfcast show other.json ${options} -o other.html`);
  return "other.html";
}

pageTest("--by line and --level 2 choose where it opens", () => show(run, "--by line --level 2"), LAPTOP, async (page) => {
  assert.match(await textOf(page, "thead"), /Fetch Lat\s+Fetch BW\s+Bad Spec\s+Memory\s+Core/);
  assert.match(await textOf(page, "tbody"), /sum \+= at->value; \/\* <img src=x> @DATA@ @LIBRARIES@ <\/script>|at = at->next;/);
  assert.match(await textOf(page, "tbody"), /Memory \d+%/);
  await page.getByLabel("Level 2").click();
  assert.match(await textOf(page, "thead"), /Front-End/);
});

pageTest("a warning is seen in every view", () => show({ ...run, warnings: [{ kind: "crash", message: "It crashed <img src=x>." }] }, ""), PHONE, async (page) => {
  assert.equal(await textOf(page, ".warning"), "Warning: It crashed <img src=x>.");
  await tab(page, "Functions").click();
  assert.match(await textOf(page, ".warning"), /unfit/);
});

pageTest("data has its stalls, and leads to the line that allocates it", "run.html#view=data", LAPTOP, async (page) => {
  assert.match(await textOf(page, "main"), /struct node[^]*next|value/);
  await page.locator("tbody a").first().click();
  assert.match(await textOf(page, hotRow), /calloc/);
});

pageTest("it follows the reader's light or dark theme", "run.html#view=flame", LAPTOP, async (page) => {
  const colours = () => page.locator("#flames rect").first().evaluate((node) => [getComputedStyle(document.body).backgroundColor, node.getAttribute("fill")]);
  const light = await colours();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.waitForFunction((old) => document.querySelector(`#flames rect:not([fill='${old}'])`) === document.querySelector("#flames rect"), light[1]);
  assert.ok((await colours()).every((colour, i) => colour !== light[i]));
});
