// Opens the maps, shows a cluster, sorts the table and finds nodes. Names only ever become text nodes.

const byId = (id) => document.getElementById(id);
const { levels, chosen, clusters, nodes } = JSON.parse(byId("data").textContent);
const MOST_LISTED = 200;
const MOST_MATCHES = 12;

/** The views that led to the present one, which is last. */
let trail = [`level-${chosen}`];

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function button(label, action) {
  const element = make("button", label);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/** Lets the keyboard do what a click does. */
function onActivate(element, action) {
  element.tabIndex = 0;
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => event.key === "Enter" && action());
}

function showTrail(views) {
  trail = views;
  for (const view of document.querySelectorAll(".view")) {
    view.hidden = view.id !== trail.at(-1);
  }
  const buttons = levels.map((count, level) => {
    const label = `${count.toLocaleString("en")}${level === chosen ? " (result)" : ""}`;
    const own = button(label, () => showTrail([`level-${level}`]));
    own.setAttribute("aria-pressed", trail[0] === `level-${level}`);
    return own;
  });
  const back = trail.length > 1 ? [button("↑ Back", () => showTrail(trail.slice(0, -1)))] : [];
  byId("levels").replaceChildren(...(levels.length > 1 ? ["Clusters at each level: ", ...buttons, ...back] : []));
}

function open(key) {
  if (byId(`in-${key}`) && trail.at(-1) !== `in-${key}`) {
    showTrail([...trail, `in-${key}`]);
  }
}

function nodeLabel([name, , confidence, id]) {
  return [make("bdi", name), " ", make("small", id === undefined ? "" : make("bdi", `${id} · `), `${confidence}%`)];
}

function section(title, items) {
  return items.length ? [make("h4", title), make("ul", ...items.map((item) => make("li", ...item)))] : [];
}

function clusterLink(level, cluster) {
  const key = `${level}-${cluster}`;
  return key in clusters ? button(`cluster ${cluster}`, () => select(key)) : `cluster ${cluster}`;
}

function members(cluster) {
  const held = nodes.filter((node) => node[1] === cluster);
  const list = make("ul", ...held.slice(0, MOST_LISTED).map((node) => make("li", ...nodeLabel(node))));
  const some = held.length > MOST_LISTED ? `, the first ${MOST_LISTED}` : "";
  return make("details", make("summary", `Members on this page: ${held.length.toLocaleString("en")}${some}`), list);
}

function select(key) {
  const [level, cluster] = key.split("-").map(Number);
  const { figures, central, uncertain, closest, rich } = clusters[key];
  const labels = (indices) => indices.map((index) => nodeLabel(nodes[index]));
  for (const element of document.querySelectorAll("[data-key]")) {
    element.classList.toggle("selected", element.dataset.key === key);
  }
  byId("details").replaceChildren(
    make("h3", level === chosen ? `Cluster ${cluster}` : `Cluster ${cluster} of level ${level}`),
    byId(`in-${key}`) ? button("Open its parts", () => open(key)) : "",
    make("dl", ...figures.map(([name, value]) => make("div", make("dt", name), make("dd", value)))),
    ...section(
      "Rich in",
      rich.map((text) => [make("bdi", text)]),
    ),
    ...section("Most central, with their confidence", labels(central)),
    ...section("Least certain", labels(uncertain)),
    ...section(
      "Closest",
      closest.map(([other, share]) => [clusterLink(level, other), ` ${share} of its weight`]),
    ),
    level === chosen ? members(cluster) : "",
  );
}

function search() {
  const query = byId("search").value.trim().toLowerCase();
  const spellings = ([name, , , id]) => [name, id ?? name].map((text) => text.toLowerCase());
  const found = query ? nodes.filter((node) => spellings(node).some((text) => text.includes(query))) : [];
  found.sort((a, b) => spellings(b).includes(query) - spellings(a).includes(query));
  const item = (node) => [...nodeLabel(node), " ", node[1] < 0 ? "unassigned" : clusterLink(chosen, node[1])];
  const title = found.length > MOST_MATCHES ? `The first ${MOST_MATCHES} of ${found.length} matches` : "Matches";
  const none = query && !found.length ? make("p", "No node on this page matches.") : "";
  byId("matches").replaceChildren(none, ...section(title, found.slice(0, MOST_MATCHES).map(item)));
}

function sortBy(heading) {
  const body = byId("clusters").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => Number.parseFloat(text(row).replaceAll(",", "")) || 0;
  const isText = heading.classList.contains("words");
  const order = (a, b) => (isText ? text(a).localeCompare(text(b), "en", { numeric: true }) : number(a) - number(b));
  for (const other of heading.parentElement.cells) {
    other.removeAttribute("aria-sort");
  }
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  body.append(...[...body.rows].sort((a, b) => sign * order(a, b)));
}

for (const disc of document.querySelectorAll("g[data-key]")) {
  onActivate(disc, () => select(disc.dataset.key));
  disc.addEventListener("dblclick", () => open(disc.dataset.key));
}
for (const row of byId("clusters").tBodies[0].rows) {
  onActivate(row, () => {
    select(row.dataset.key);
    byId("details").scrollIntoView({ block: "nearest" });
  });
}
for (const heading of byId("clusters").tHead.rows[0].cells) {
  onActivate(heading, () => sortBy(heading));
}
byId("search").addEventListener("input", search);
document.body.classList.add("scripted");
showTrail(trail);
select(`${chosen}-0`);
