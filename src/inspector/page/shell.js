// The page's frame: the views' tabs, the game's controls, and what is wrong with the connection.
import { Cost } from "./cost.js";
import { WorldMap } from "./map.js";
import { Prefabs } from "./prefabs.js";
import { call, link, refreshStatus, stayConnected } from "./service.js";
import { attempt, forgetEdits, session, undoLast } from "./session.js";
import { Time } from "./time.js";
import { button } from "./widgets.js";
import { World } from "./world.js";

/** @type {Record<string, import("vue").Component>} */
const views = { Prefabs, World, View: WorldMap, Time, Cost };
const names = Object.keys(views);

const troubles = {
  connecting: "",
  live: "",
  silent: "The game is not answering. The page goes on when it does.",
  gone: "The game has gone. The page reconnects when it is started again.",
  denied: "This address has no valid secret. Open the one that the game printed.",
};

/** @param {string} method */
function control(method) {
  return attempt(async () => {
    await call(method);
    await refreshStatus();
  });
}

function focusSearch() {
  const search = document.querySelector("main input[type=search]");
  if (search instanceof HTMLElement) search.focus();
}

/** @param {KeyboardEvent} event */
function takeShortcut(event) {
  const typing = event.target instanceof Element &&
    event.target.matches("input:not([type=checkbox], [type=color]), textarea, select");
  if (typing || event.altKey || event.defaultPrevented) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key !== "z") return;
    undoLast();
  } else if (names[Number(event.key) - 1]) session.view = names[Number(event.key) - 1];
  else if (event.key === "p") control(link.status.paused ? "resume" : "pause");
  else if (event.key === ".") control("advance");
  else if (event.key === "/") focusSearch();
  else return;
  event.preventDefault();
}

/** @param {Create} h */
function drawTabs(h) {
  return h("nav", { attrs: { "aria-label": "Views" } }, names.map((name, index) =>
    button(h, name, () => (session.view = name), {
      "aria-current": name === session.view && "page",
      title: `Key ${index + 1}`,
    })));
}

/** @param {Create} h */
function drawControls(h) {
  const { may_pause, paused, objects, steps } = link.status;
  const last = session.undos.at(-1);
  const barred = "The game does not let the page pause it";
  return h("div", { class: "row" }, [
    h("span", { class: "quiet" }, [
      `${objects.toLocaleString()} objects`,
      may_pause ? `, step ${steps.toLocaleString()}` : "",
    ]),
    button(h, paused ? "Resume" : "Pause", () => control(paused ? "resume" : "pause"),
      { disabled: !may_pause, title: may_pause ? "Key P" : barred }),
    button(h, "Step", () => control("advance"),
      { disabled: !may_pause, title: may_pause ? "Key ." : barred }),
    button(h, "Undo", undoLast, { disabled: !last, title: last && `Ctrl+Z: ${last.label}` }),
  ]);
}

new Vue({
  created() {
    this.$watch(() => link.status.run, () => {
      session.object = "";
      forgetEdits();
    });
  },
  render(h) {
    const trouble = troubles[link.state];
    const { text, failed } = session.message;
    return h("div", { attrs: { id: "page" } }, [
      h("header", [h("h1", "prefab"), drawTabs(h), drawControls(h)]),
      h("div", { class: { trouble }, attrs: { role: "alert" } }, trouble),
      // A new run gets new views, since nothing that they have fetched still holds.
      h("main", { key: link.status.run, class: { stale: trouble } },
        link.status.run ? [h(views[session.view])] : []),
      h("footer", { class: { error: failed }, attrs: { role: "status" } }, text),
    ]);
  },
}).$mount("#page");

addEventListener("keydown", takeShortcut);
stayConnected();
