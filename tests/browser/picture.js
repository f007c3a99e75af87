// Takes the README's picture of the example page.

import { join } from "node:path";
import { EXAMPLE, ROOT, annotate, launch, open } from "./browser.js";

const browser = await launch();
const { page } = await open(browser, annotate([EXAMPLE, "--date", "1858-12-07"]));
await page.locator("mark", { hasText: "Paris" }).first().click();
await page.locator("#viewport").evaluate((viewport) => viewport.scrollTo(0, 0));
await page.screenshot({ path: join(ROOT, "docs/page.webp"), quality: 85 });
await browser.close();
