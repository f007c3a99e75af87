// The records as documents, pages, mentions and entities. Their text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const embedded = (kind) => [...document.querySelectorAll(`script.${kind}`)].map((it) => JSON.parse(it.textContent));
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Children that are null, undefined or false are left out. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null && child !== false));
  return made;
}

/** The two commonest types are orange and blue, which colour-blind readers can tell apart. */
const types = new Map([
  ["pers", { name: "Person", hue: 50 }],
  ["loc", { name: "Place", hue: 240 }],
  ["org", { name: "Organisation", hue: 155 }],
  ["prod", { name: "Product", hue: 325 }],
  ["time", { name: "Date", hue: 100 }],
]);

function typeOf(code) {
  if (!types.has(code)) types.set(code, { name: code, hue: (types.size * 137 + 55) % 360 });
  return types.get(code);
}

function coloured(node, code) {
  node.dataset.type = code;
  node.style.setProperty("--hue", typeOf(code).hue);
  return node;
}

const records = embedded("record");
const pageKey = (record, page) => JSON.stringify([page.file ?? page.id ?? record.id, page.number]);
const scans = new Map(embedded("scan").map((scan) => [pageKey(null, scan), scan.url]));
const pagesByKey = new Map();
const entitiesByKey = new Map();
/** In reading order. Each knows its record, its entity and its position here. */
const mentions = [];

for (const record of records) {
  record.pages = new Map();
  for (const stated of record.source?.pages ?? []) {
    const key = pageKey(record, stated);
    const issue = record.issue_id ?? stated.file ?? record.date ?? "";
    if (!pagesByKey.has(key)) pagesByKey.set(key, { ...stated, issue, scan: scans.get(key), records: [] });
    pagesByKey.get(key).records.push(record);
    record.pages.set(stated.number, pagesByKey.get(key));
  }
  for (const mention of record.mentions) {
    const name = mention.link?.label || mention.surface.replace(/\s+/g, " ");
    const key = JSON.stringify([mention.type, mention.link?.id ?? null, mention.link ? "" : folded(name)]);
    if (!entitiesByKey.has(key)) {
      entitiesByKey.set(key, { name, id: mention.link?.id, type: mention.type, mentions: [] });
    }
    Object.assign(mention, { record, entity: entitiesByKey.get(key), position: mentions.length });
    mention.entity.mentions.push(mention);
    mentions.push(mention);
  }
}

const entities = [...entitiesByKey.values()];
const pages = [...Map.groupBy(pagesByKey.values(), (page) => page.issue).values()].flatMap((ofIssue) =>
  ofIssue.sort((a, b) => a.number - b.number),
);

/** The mention whose card is shown, if any. */
let chosen = null;

/** Sets the classes by which a mark in the text or a box on the page shows the filters and the choice. */
function paint(node, mention) {
  node.classList.toggle("muted", !mention.entity.shown && mention !== chosen);
  node.classList.toggle("kin", mention.entity === chosen?.entity);
  node.classList.toggle("chosen", mention === chosen);
}
