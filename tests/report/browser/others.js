// The pages of a comparison, a forecast, an explanation and a large run, and speedscope.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { LAPTOP, newPage, pageTest, PHONE, press, rowNames, run, shell, textOf } from "./pages.js";

shell(`perfcast diff old.json run.json -o comparison.html &&
  perfcast predict '<img src=x>.c' --source-only -o forecast.html &&
  perfcast predict '<img src=x>.c' --source-only -o forecast.json`);

for (const device of [LAPTOP, PHONE]) {
  pageTest("a comparison has the verdicts, and leads to the new run", "comparison.html", device, async (page) => {
    assert.match(await textOf(page, "h2"), /The whole run: slower, \+\d+\.\d% cycles \(\+/);
    assert.match(await textOf(page, "tbody tr"), /^pick[^]*because: [^]*\+\d+\.\d\d%\s+slower/);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), device.viewport.width);
    await page.getByRole("link", { name: "See the changes" }).click();
    const fill = (name) => page.locator(`#flames g[name^='${name}'] rect`).getAttribute("fill");
    assert.notEqual(await fill("pick"), await fill("walk"));
    await page.goBack();
    await press(page, "/", "Enter");
    assert.match(await textOf(page, "h2"), /^pick/);
  });

  pageTest("a forecast has its intervals, and says what depends on the data", "forecast.html#view=functions", device, async (page) => {
    const unsure = JSON.parse(readFileSync("forecast.json", "utf8")).functions.find((each) => each.depends_on_data);
    const row = page.locator(`tbody tr:has(a:text-is('${unsure.name}'))`);
    const range = unsure.interval.back_end.map((end) => Math.round(100 * end)).join("–");
    assert.match(await row.innerText(), /depends on data/);
    assert.equal((await row.innerText()).includes(range), device === LAPTOP);
    await row.getByRole("link").click();
    assert.ok((await textOf(page, ".legend")).includes(`(${range})`));
  });
}

pageTest("an explanation has its findings in the source", () => {
  writeFileSync("sum.c", "float sum(const float *a, int n)\n{\n    float s = 0; // </script><img src=x>\n    for (int i = 0; i < n; i++)\n        s += a[i];\n    return s;\n}\n");
  shell("perfcast explain sum.c -o explanation.html");
  return "explanation.html";
}, LAPTOP, async (page) => {
  await press(page, "n");
  assert.match(await textOf(page, ".source"), /<\/script><img src=x>[^]*s \+= a\[i\];\s+1\. reduction-chain/);
});

pageTest("a long table is drawn in parts, but sorted and filtered whole", () => {
  const forecast = JSON.parse(readFileSync("forecast.json", "utf8"));
  forecast.functions = Array.from({ length: 5000 }, (_, i) => ({ ...forecast.functions[0], name: `f${10000 + i}` }));
  writeFileSync("many.json", JSON.stringify(forecast));
  shell("perfcast show many.json -o many.html");
  return "many.html#view=functions";
}, LAPTOP, async (page) => {
  assert.equal((await rowNames(page)).length, 200);
  await page.locator("#more").click();
  assert.equal((await rowNames(page)).length, 400);
  await page.getByRole("button", { name: "Function" }).dblclick();
  assert.equal((await rowNames(page))[0], "f14999");
  await page.locator("#filter").fill("f1234");
  assert.equal(await textOf(page, "output"), "10 of 5,000");
});

// It draws on a canvas, so its figures are read from the profile that it saves.
for (const format of ["folded", "pprof"]) {
  test(`speedscope reads --format ${format}, with the report's total`, async () => {
    shell(`perfcast show run.json -o run.${format}`);
    const page = await newPage();
    await page.goto(`${new URL("node_modules/speedscope/dist/release/index.html", import.meta.url)}`);
    await page.locator("input[type=file]").setInputFiles(`run.${format}`);
    await page.getByText("Left Heavy").waitFor();
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
    const { profiles, shared } = JSON.parse(readFileSync(await download.path(), "utf8"));
    assert.equal(profiles[0].endValue, run.total.cycles + run.total.kernel_cycles);
    assert.ok(shared.frames.some((frame) => frame.name === "find_comma"));
    await page.close();
  });
}
