// Runs dateline, and opens what it writes in headless Chromium.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = join(import.meta.dirname, "../..");
export const EXAMPLE = join(ROOT, "examples/gazette.alto.xml");

const folder = mkdtempSync(join(tmpdir(), "dateline-browser-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
let written = 0;

export function launch() {
  const executablePath = process.env.CHROMIUM ?? join(ROOT, ".deps/chromium/chromium");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Writes the HTML page of `dateline annotate` with these arguments, and gives its address. */
export function annotate(args, input = "") {
  const file = join(folder, `${++written}.html`);
  const dateline = process.env.DATELINE ?? join(ROOT, "target/release/dateline");
  execFileSync(dateline, ["annotate", ...args, "--format", "html", "-o", file], { input, stdio: "pipe" });
  return pathToFileURL(file).href;
}

/** `troubles` gathers the page's errors, and its requests for anything but itself. None is let through. */
export async function open(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, ...options });
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  await page.route(
    (address) => address.href !== url,
    (route) => (troubles.push(route.request().url()), route.abort()),
  );
  await page.goto(url);
  return { page, troubles };
}
