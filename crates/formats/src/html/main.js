// The choice of a mention, the keyboard, and the first drawing.

/** The one mark that the Tab key stops at. The arrow keys lead from it to the others. */
let tabStop = null;

function setTabStop(mark) {
  tabStop?.setAttribute("tabindex", -1);
  tabStop = mark;
  tabStop?.setAttribute("tabindex", 0);
}

function repaint(changed) {
  for (const mention of changed) if (mention.mark) paint(mention.mark, mention);
  for (const { rect, mention } of shownBoxes) paint(rect, mention);
}

function choose(mention, takesFocus = true) {
  const touched = [chosen?.entity, mention?.entity].filter(Boolean);
  chosen = mention;
  for (const entity of touched) entity.row?.setAttribute("aria-current", entity === mention?.entity);
  repaint(touched.flatMap((entity) => entity.mentions));
  drawCard();
  if (!mention) return;
  drawProse(mention.record);
  setTabStop(mention.mark);
  byId("contents").selectedIndex = records.indexOf(mention.record);
  mention.mark.scrollIntoView({ block: "nearest" });
  if (takesFocus) mention.mark.focus({ preventScroll: true });
  showOnPage(mention);
}

/** Goes to the next mention that the filters show. */
function stepThrough(direction) {
  let at = (chosen?.position ?? -1) + direction;
  while (mentions[at] && !mentions[at].entity.shown) at += direction;
  if (mentions[at]) choose(mentions[at]);
}

function onKey(event) {
  if (event.key === "Escape") return choose(null);
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, #viewport")) return;
  const press = event.target.matches("mark") && (() => event.target.click());
  const action = {
    "/": () => byId("search").focus(),
    ArrowLeft: () => stepThrough(-1),
    ArrowRight: () => stepThrough(1),
    Enter: press,
    " ": press,
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function drawHeading() {
  const shared = (field) => (records.every((record) => record[field] === records[0][field]) ? records[0]?.[field] : null);
  const date = shared("date");
  const day = date?.length === 10 && new Date(date).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
  const firstLine = records.length === 1 && (records[0].headline ?? records[0].text.trim().split("\n", 1)[0]);
  const name = shared("newspaper") ?? shared("collection") ?? (firstLine.length <= 60 && firstLine);
  document.title = [(name || "Entities").replace(/\.$/, ""), day || date].filter(Boolean).join(", ");
  byId("title").textContent = document.title;
  byId("totals").textContent = [
    shared("place"),
    counted(records.length, "document"),
    pages.length > 0 && counted(pages.length, "page"),
    counted(mentions.length, "mention"),
    `${mentions.filter((mention) => mention.link).length.toLocaleString("en")} linked`,
  ]
    .filter(Boolean)
    .join(" · ");
}

drawHeading();
drawIndex();
drawArticles();
drawSheet();
drawCard();
setTabStop(document.querySelector("mark"));
document.addEventListener("keydown", onKey);
