// The card of the chosen mention: its link, and what became of its other candidates.

const HINT = "Choose a name in the text, the index or the page. A dotted line marks one that has no link.";
const percent = (share) => `${Math.round(share * 100)}%`;

/** The fine types that say more than their coarse ones. A model's own are shown as they are. */
const FINE_TYPES = new Map([
  ["loc.adm.town", "town"],
  ["loc.adm.reg", "region"],
  ["loc.adm.nat", "country"],
  ["loc.adm.sup", "group of countries"],
  ["loc.phys.geo", "natural feature"],
  ["loc.phys.hydro", "river, lake or sea"],
  ["loc.oro", "street or road"],
  ["loc.fac", "building"],
  ["loc.add.phys", "address"],
  ["org.adm", "authority"],
  ["org.ent", "company or society"],
  ["org.ent.pressagency", "press agency"],
  ["pers.ind", "individual"],
  ["pers.coll", "group"],
  ["pers.ind.articleauthor", "author of the article"],
  ["prod.media", "publication"],
  ["prod.doctr", "doctrine"],
  ["time.date.abs", "calendar date"],
]);

function bar(share) {
  const made = element("span", { className: "bar" });
  made.style.setProperty("--share", percent(share));
  return made;
}

function entityLink({ id, label }) {
  if (id === "NIL") return "None in the knowledge base";
  const href = /^Q\d+$/.test(id) ? `https://www.wikidata.org/wiki/${id}` : /^https?:\/\//.test(id) && id;
  const name = href ? element("a", { href, target: "_blank", rel: "noreferrer" }, id) : id;
  return element("span", {}, label && `${label} `, element("small", {}, name));
}

/** The ranker's own reason, and the verdicts that speak against the candidate. */
function remarks({ reason, verdicts = {} }, isDropped) {
  const found = [
    reason,
    verdicts.born_too_late && "born too late",
    verdicts.type === false && "another type",
  ].filter(Boolean);
  if (isDropped && found.length === 0) found.push("not among the five best");
  return (isDropped ? "Dropped: " : "") + [...new Set(found)].join("; ");
}

function candidateRow(candidate, className) {
  return element(
    "tr",
    { className },
    element("td", {}, entityLink(candidate)),
    element("td", {}, bar(candidate.score), percent(candidate.score)),
    element("td", {}, remarks(candidate, className === "dropped")),
  );
}

function candidateTable({ candidates = [], dropped = [], link }) {
  const best = link === null ? "NIL" : link?.id;
  const rows = [
    ...candidates.map((candidate) => candidateRow(candidate, candidate.id === best ? "best" : "")),
    ...dropped.map((candidate) => candidateRow(candidate, "dropped")),
  ];
  const headings = ["Candidate", "Score", "Why"].map((name) => element("th", { scope: "col" }, name));
  return rows.length > 0 && element("table", {}, element("tr", {}, ...headings), ...rows);
}

function facts({ link, confidence, metonymic, components = [], nested = [] }) {
  const sure = (share) => element("small", {}, ` · ${percent(share)} sure`);
  const parts = (list) => list.map((part) => `${part.surface} (${part.type.replace("comp.", "")})`).join(", ");
  const rows = [
    ["Link", link ? [entityLink(link), sure(link.confidence)] : [link === null ? entityLink({ id: "NIL" }) : "Not sought"]],
    ["Recognised", [bar(confidence), percent(confidence)]],
    metonymic && ["Stands for", [`${typeOf(metonymic.type).name} `, metonymic.link && entityLink(metonymic.link)]],
    components.length > 0 && ["Parts", [parts(components)]],
    nested.length > 0 && ["Contains", [parts(nested)]],
  ];
  const pairs = rows.filter(Boolean).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, ...value)]);
  return element("dl", {}, ...pairs);
}

/** Buttons that go through the other mentions of the same entity. */
function steps(mention) {
  const all = mention.entity.mentions;
  const at = all.indexOf(mention);
  const step = (id, ariaLabel, sign, by) => {
    const onclick = () => {
      choose(all.at((at + by) % all.length), false);
      byId(id).focus();
    };
    return element("button", { id, ariaLabel, onclick }, sign);
  };
  return element(
    "span",
    { className: "steps" },
    element("small", {}, `${at + 1} of ${all.length}`),
    step("mention-before", "The mention before of this entity", "‹", -1),
    step("mention-after", "The next mention of this entity", "›", 1),
  );
}

function drawCard() {
  const card = byId("card");
  if (!chosen) {
    delete card.dataset.type;
    const hint = mentions.length > 0 ? HINT : "No entities were found.";
    return card.replaceChildren(element("small", {}, hint));
  }
  const heading = element(
    "div",
    { className: "heading" },
    element("h2", {}, chosen.surface),
    element("span", { className: "chip" }, typeOf(chosen.type).name),
    chosen.fine_type && element("small", {}, FINE_TYPES.get(chosen.fine_type) ?? chosen.fine_type),
    chosen.entity.mentions.length > 1 && steps(chosen),
  );
  coloured(card, chosen.type).replaceChildren(heading, facts(chosen), candidateTable(chosen) || "");
}
