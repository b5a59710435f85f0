// Writes the reports that the tests read into the current folder, with the perfcast on PATH, and
// opens them in one browser.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const shell = (command) => execSync(command, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
export const WALK = "walk_the_list_for_as_many_steps_as_the_caller_of_this_function_asks";

// The hot line of `pick` is to lie far below its first.
const source = readFileSync(new URL("../data/words.c", import.meta.url), "utf8").replace("/* FILLER */", "// filler\n".repeat(150));
writeFileSync("<img src=x>.c", source);
export const lineOf = (text) => source.split("\n").findIndex((line) => line.includes(text)) + 1;
shell(`gcc -O2 -g '<img src=x>.c' -o old && gcc -O2 -g -DPASSES=6 '<img src=x>.c' -o app &&
  perfcast measure --cpu zen3 -o old.json -- ./old '<img src=x>' &&
  perfcast measure --cpu zen3 -o run.json -- ./app '<img src=x>' &&
  perfcast show run.json -o run.html`);
export const run = JSON.parse(readFileSync("run.json", "utf8"));

const browser = await chromium.launch({
  executablePath: shell("command -v chromium").trim(),
  args: ["--disable-background-networking"],
});
after(() => browser.close());

export const LAPTOP = { viewport: { width: 1280, height: 720 } };
export const PHONE = { viewport: { width: 390, height: 720 } };
export const ZOOMED = { viewport: { width: 640, height: 360 }, deviceScaleFactor: 2 };

/** A test of one page, which also fails if its script does, if it loads anything, or if text became markup. */
export function pageTest(title, file, device, body) {
  test(`${title}, ${device.viewport.width} pixels wide`, async () => {
    const page = await browser.newPage(device);
    const faults = [];
    page.setDefaultTimeout(15000);
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    const [name, hash = ""] = (typeof file === "function" ? file() : file).split("#");
    await page.goto(`${pathToFileURL(name)}#${hash}`);
    await body(page);
    assert.equal(await page.evaluate(() => document.querySelectorAll("img").length + (window.injected ?? 0)), 0);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

export const newPage = () => browser.newPage(LAPTOP);
export const textOf = (page, selector) => page.locator(selector).first().innerText();
export const rowNames = (page) => page.locator("tbody td.name > a:first-child").allInnerTexts();
export const focusedText = (page) => page.evaluate(() => document.activeElement.innerText);
export const press = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

/** Whether the left end of the first match is on the screen, and nothing covers it. */
export const isInView = (page, selector) => page.locator(selector).first().evaluate((node) => {
  const { left, top, height } = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(left + 4, top + Math.min(height / 2, 8)));
});
