// The articles, with their mentions marked.

/** This much text is drawn at once, which is a whole issue. The rest is drawn as it comes near. */
const EAGER_CHARACTERS = 300_000;

function headlineOf(record) {
  const [page] = record.pages.values();
  if (record.genre === "page" && page) return `Page ${page.number}, outside articles`;
  return record.headline ?? (record.issue_id ? `${record.text.slice(0, 48).replace(/\s+/g, " ")}…` : record.id);
}

const isCrossHead = (text) => text.length <= 60 && /\p{Lu}{4}/u.test(text) && !/\p{Ll}/u.test(text);

function markOf(mention, text) {
  const title = [typeOf(mention.type).name, mention.link?.label].filter(Boolean).join(": ");
  const mark = coloured(element("mark", { role: "button", tabIndex: -1, title }, text), mention.type);
  mark.classList.toggle("unlinked", !mention.link);
  mark.addEventListener("click", () => choose(mention));
  paint(mark, mention);
  return mark;
}

function drawProse(record) {
  if (record.prose.hasChildNodes()) return;
  // Offsets count code points.
  const letters = [...record.text];
  let paragraph = record.prose.appendChild(element("p", { dir: "auto" }));
  let drawn = 0;
  const drawUpTo = (end) => {
    for (const [position, part] of letters.slice(drawn, end).join("").split(/\n\s*\n/).entries()) {
      if (position > 0) paragraph = record.prose.appendChild(element("p", { dir: "auto" }));
      paragraph.append(part);
    }
    drawn = Math.max(drawn, end);
  };
  for (const mention of record.mentions) {
    drawUpTo(mention.start);
    // A mention inside another is shown as a small mark after it.
    mention.mark = markOf(mention, letters.slice(drawn, mention.end).join("") || "°");
    paragraph.append(mention.mark);
    drawn = Math.max(drawn, mention.end);
  }
  drawUpTo(letters.length);
  for (const part of record.prose.children) part.classList.toggle("capitals", isCrossHead(part.textContent));
  record.prose.style.minHeight = "";
}

/** Keeps the list of articles and the page with the text as it is scrolled. A chosen mention in view keeps its page. */
function followText() {
  const view = byId("text").getBoundingClientRect();
  const isAbove = (node) => node.getBoundingClientRect().bottom <= view.top + 48;
  const isInView = (node) => node && !isAbove(node) && node.getBoundingClientRect().top < view.bottom;
  const listed = records[byId("contents").selectedIndex];
  // The last articles never reach the top.
  const isAtEnd = byId("text").scrollTop + view.height + 1 >= byId("text").scrollHeight;
  if (isInView(chosen?.mark) || (isAtEnd && isInView(listed?.article))) return;
  const at = records.findIndex((record) => !isAbove(record.article));
  if (at < 0) return;
  byId("contents").selectedIndex = at;
  const first = records[at].mentions.find((mention) => mention.mark && !isAbove(mention.mark));
  showPage(records[at].pages.get(first?.boxes?.[0]?.page) ?? records[at].pages.values().next().value);
}

function drawArticles() {
  const waiting = new Map();
  const near = new IntersectionObserver(
    (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => drawProse(waiting.get(entry.target))),
    { root: byId("text"), rootMargin: "2000px" },
  );
  let characters = 0;
  for (const record of records) {
    const numbers = [...record.pages.keys()];
    const name = record.issue_id ? record.id.replace(`${record.issue_id}#`, "") : record.id;
    const about = [record.date, record.language, numbers.length > 0 && `page ${numbers.join(", ")}`, name];
    const opensWithHeadline = record.text.startsWith(`${record.headline}\n\n`);
    record.prose = element("div", { className: opensWithHeadline ? "prose headed" : "prose", lang: record.language ?? "" });
    record.article = element(
      "article",
      {},
      element("p", { className: "about" }, about.filter(Boolean).join(" · ")),
      (record.headline || record.genre === "page") && !opensWithHeadline ? element("h2", {}, headlineOf(record)) : null,
      record.prose,
    );
    byId("text").append(record.article);
    byId("contents").append(element("option", {}, headlineOf(record)));
    if (characters < EAGER_CHARACTERS) {
      drawProse(record);
    } else {
      record.prose.style.minHeight = `${Math.ceil(record.text.length / 70) * 27}px`;
      waiting.set(record.article, record);
      near.observe(record.article);
    }
    characters += record.text.length;
  }
  byId("text").addEventListener("scrollend", followText);
  byId("contents").hidden = records.length < 2;
  byId("contents").addEventListener("change", ({ target }) => {
    const record = records[target.selectedIndex];
    drawProse(record);
    record.article.scrollIntoView();
    showPage(record.pages.values().next().value);
  });
}
