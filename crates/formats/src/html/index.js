// The index of entities, with the search and filters that also govern the text and the page.

/** The list grows by this many rows at a time. */
const ROWS = 300;
const hiddenTypes = new Set();
const collator = new Intl.Collator();

function entityRow(entity) {
  // Pressed again, it goes on to the entity's next mention.
  const onclick = () => choose(entity.mentions[(entity.mentions.indexOf(chosen) + 1) % entity.mentions.length], false);
  entity.row = element(
    "button",
    { onclick, tabIndex: -1, title: typeOf(entity.type).name, ariaCurrent: String(entity === chosen?.entity) },
    element("span", { className: "name" }, entity.name),
    element("small", {}, entity.id),
    element("span", { className: "count" }, entity.mentions.length),
  );
  return element("li", {}, coloured(entity.row, entity.type));
}

function appendRows(rest) {
  const rows = rest.slice(0, ROWS).map(entityRow);
  byId("entities").append(...rows);
  if (rest.length <= ROWS) return rows;
  const onclick = () => {
    more.remove();
    appendRows(rest.slice(ROWS))[0].firstChild.focus();
  };
  const more = element("li", {}, element("button", { onclick, tabIndex: -1 }, `Show more (${rest.length - ROWS})`));
  byId("entities").append(more);
  return rows;
}

function applyFilters() {
  const terms = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const linked = byId("linked").value;
  for (const entity of entities) {
    entity.spellings ??= folded([entity.name, entity.id, ...new Set(entity.mentions.map((it) => it.surface))].join(" "));
    entity.shown =
      !hiddenTypes.has(entity.type) &&
      (!linked || linked === String(Boolean(entity.id))) &&
      terms.every((term) => entity.spellings.includes(term));
  }
  const byCount = byId("order").value === "count";
  const shown = entities.filter((entity) => entity.shown);
  shown.sort((a, b) => (byCount && b.mentions.length - a.mentions.length) || collator.compare(a.name, b.name));
  byId("entities").replaceChildren();
  appendRows(shown)[0]?.firstChild.setAttribute("tabindex", 0);
  const all = counted(entities.length, "entity", "entities");
  byId("found").textContent = shown.length === entities.length ? all : `${shown.length} of ${all}`;
  repaint(mentions);
}

function drawIndex() {
  const ofType = Map.groupBy(mentions, (mention) => typeOf(mention.type));
  for (const [code, type] of [...types].filter(([, type]) => ofType.has(type))) {
    const button = element("button", { ariaPressed: "true" }, `${type.name} ${ofType.get(type).length}`);
    button.addEventListener("click", () => {
      if (!hiddenTypes.delete(code)) hiddenTypes.add(code);
      button.ariaPressed = String(!hiddenTypes.has(code));
      applyFilters();
    });
    byId("types").append(coloured(button, code));
  }
  for (const id of ["search", "linked", "order"]) byId(id).addEventListener("input", applyFilters);
  byId("search").addEventListener("keydown", (event) => {
    const first = byId("entities").querySelector("button");
    if (event.key === "Enter") first?.click();
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    first?.focus();
  });
  byId("entities").addEventListener("keydown", (event) => {
    const row = event.target.closest("li");
    const next = { ArrowUp: row?.previousSibling, ArrowDown: row?.nextSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.firstChild.focus();
  });
  applyFilters();
}
