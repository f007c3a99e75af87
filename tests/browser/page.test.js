// The HTML page, as a curator uses it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { EXAMPLE, annotate, launch, open } from "./browser.js";

const browser = await launch();
after(() => browser.close());

/** A record whose mentions are the names in `text`, each given as `[surface, type, other fields]`. */
function record(id, text, names) {
  let from = 0;
  const mentions = names.map(([surface, type, fields]) => {
    const at = text.indexOf(surface, from);
    const start = [...text.slice(0, at)].length;
    from = at + surface.length;
    return { start, end: start + [...surface].length, type, confidence: 0.9, link: null, ...fields };
  });
  return `${JSON.stringify({ id, text, mentions, sentences: [{ start: 0, end: 1 }] })}\n`;
}

const show = (records) => open(browser, annotate(["-", "--stages", "segment"], records));
const texts = (page, selector) => page.locator(selector).allInnerTexts();

const GENEVA = { link: { id: "Q71", label: "Geneva", confidence: 0.97 } };
const DUFOUR = {
  link: { id: "Q1", label: "Guillaume Dufour", confidence: 0.8 },
  candidates: [{ id: "Q1", label: "Guillaume Dufour", score: 0.8 }, { id: "NIL", score: 0.2 }],
  dropped: [{ id: "Q2", label: "A later Dufour", score: 0, verdicts: { name: 1, born_too_late: true } }],
};
const NOTES =
  record("a", "𝔄 Genève: M. Dufour left Carouge.", [["Genève", "loc", GENEVA], ["M. Dufour", "pers", DUFOUR], ["Carouge", "loc"]]) +
  record("b", "Nach Genf.", [["Genf", "loc", GENEVA]]);

test("the example page shows its scan, and a broken name has two boxes on it", async () => {
  const { page, troubles } = await open(browser, annotate([EXAMPLE]));

  await page.locator("mark", { hasText: "London" }).click();

  assert.equal(await page.locator("#paper img").evaluate((image) => image.naturalWidth), 1360);
  assert.equal(await page.locator("#paper rect.chosen").count(), 2);
  assert.equal(await page.locator("#card dl a").getAttribute("href"), "https://www.wikidata.org/wiki/Q84");
  await page.locator("#paper rect").first().click();
  assert.deepEqual(await texts(page, "#card h2"), [await page.locator("mark").first().innerText()]);
  assert.deepEqual(troubles, []);
});

test("without a scan, the words are drawn in their boxes", async () => {
  const alto = `<alto><Layout><Page WIDTH="100" HEIGHT="100"><TextLine>
    <String CONTENT="Hamburg" HPOS="50" VPOS="10" WIDTH="40" HEIGHT="10"/></TextLine></Page></Layout></alto>`;
  const { page } = await show(alto);

  const inked = await page.locator("#paper canvas").evaluate((canvas) => {
    const half = canvas.width / 2;
    const quarter = ([x, y]) => canvas.getContext("2d").getImageData(x * half, y * half, half - 1, half - 1).data;
    return [[0, 0], [1, 0], [0, 1], [1, 1]].map((corner) => quarter(corner).some(Boolean));
  });

  assert.deepEqual(inked, [false, true, false, false]);
});

test("a card gives the link, the candidates, and why one was dropped", async () => {
  const { page, troubles } = await show(NOTES);
  assert.deepEqual(await texts(page, "mark"), ["Genève", "M. Dufour", "Carouge", "Genf"]);

  await page.locator("mark", { hasText: "Dufour" }).click();

  assert.deepEqual(await texts(page, "#card dd"), ["Guillaume Dufour Q1 · 80% sure", "90%"]);
  assert.deepEqual(await texts(page, "#card td"), [
    ...["Guillaume Dufour Q1", "80%", ""],
    ...["None in the knowledge base", "20%", ""],
    ...["A later Dufour Q2", "0%", "Dropped: born too late"],
  ]);
  assert.deepEqual(troubles, []);
});

test("the index counts entities across documents, and search and filters govern the text", async () => {
  const { page } = await show(NOTES);
  const shown = async () => [await texts(page, "#entities .name"), await texts(page, "mark:not(.muted)")];
  assert.deepEqual(await texts(page, "#entities .count"), ["2", "1", "1"]);

  await page.fill("#search", "GENEVE");
  assert.deepEqual(await shown(), [["Geneva"], ["Genève", "Genf"]]);
  await page.fill("#search", "");
  await page.selectOption("#linked", "false");
  assert.deepEqual(await shown(), [["Carouge"], ["Carouge"]]);
  await page.selectOption("#linked", "");
  await page.getByRole("button", { name: "Place 3" }).click();
  assert.deepEqual(await shown(), [["Guillaume Dufour"], ["M. Dufour"]]);
});

test("it works by keyboard alone", async () => {
  const { page } = await show(NOTES);
  const afterKeys = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return texts(page, "#card h2");
  };

  assert.deepEqual(await afterKeys("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"), ["M. Dufour"]);
  assert.deepEqual(await afterKeys("Escape"), []);
  assert.deepEqual(await afterKeys("Enter"), ["M. Dufour"]);
  assert.deepEqual(await afterKeys("/", "ArrowDown", "ArrowDown", "Enter"), ["Carouge"]);
  assert.deepEqual(await afterKeys("ArrowUp", "Enter", "Enter"), ["Genf"]);
});

test("markup in a record stays text", async () => {
  const markup = '</script><!--<script>document.title="run"</script><img src=x.png>';
  const link = { id: "javascript:void 0", label: markup, confidence: 1 };
  const { page, troubles } = await show(record(markup, `=SUM(A1) ${markup}`, [["=SUM(A1)", "org"], [markup, markup, { link }]]));

  await page.locator("mark").last().click();

  assert.deepEqual(await texts(page, "mark"), ["=SUM(A1)", markup]);
  assert.deepEqual([await page.locator("img, #card a").count(), await page.title(), troubles], [0, "Entities", []]);
});

test("the page and the list of articles follow the text", async () => {
  const article = (number) => {
    const source = { pages: [{ number }], tokens: {} };
    return `${JSON.stringify({ id: `n${number}`, text: "and so on ".repeat(500), source })}\n`;
  };
  const { page, troubles } = await show([1, 2, 3].map(article).join(""));

  await page.locator("article").nth(1).evaluate((second) => second.scrollIntoView());

  await page.locator("#page-name", { hasText: "Page 2" }).waitFor();
  assert.deepEqual([await page.inputValue("#contents"), troubles], ["n2", []]);
});

test("a long run is drawn only as far as it is looked at", async () => {
  const article = (number) => record(`n${number}`, `${"and so on ".repeat(500)}Town${number}`, [[`Town${number}`, "loc"]]);
  const { page, troubles } = await show(Array.from({ length: 600 }, (_, number) => article(number)).join(""));
  assert.deepEqual([await page.locator("mark").count(), await page.locator("#entities li").count()], [60, 301]);

  await page.fill("#search", "town599");
  await page.keyboard.press("Enter");

  assert.deepEqual([await texts(page, "mark.chosen"), troubles], [["Town599"], []]);
});
